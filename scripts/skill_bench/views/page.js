// Conveniences only: keys, copying, frames, and scrolling to a quote. Every page reads without them.
"use strict";
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const target = () => document.querySelector(":target");
const isShown = element => element.getClientRects().length > 0;
let opener = null;

// Frames are made only when their file is on screen, since a page may hold hundreds.
function showFrames(within) {
  for (const template of all(".file[open] > template", within).filter(each => isShown(each.parentNode))) {
    template.replaceWith(template.content);
  }
  for (const link of all(".file[open] > a.pdf", within).filter(isShown)) {
    const bytes = Uint8Array.from(atob(link.href.split(",")[1]), letter => letter.charCodeAt(0));
    const frame = document.createElement("iframe");
    frame.title = link.download;
    frame.src = URL.createObjectURL(new Blob([bytes], {type: "application/pdf"})) + "#navpanes=0";
    link.classList.remove("pdf");
    link.before(frame);
  }
}

// The page holds no path, so the iteration's is taken from where the page now lies.
function withPath(command) {
  const folder = decodeURIComponent(location.pathname).replace(/\/[^/]*$/, "").replace(/^\/(?=[A-Za-z]:)/, "");
  const name = folder.split("/").pop();
  const quoted = folder[0] === "/" ? `'${folder.replaceAll("'", "'\\''")}'` : `"${folder}"`;
  return location.protocol === "file:" ? command.replace(` overrule ${name} `, () => ` overrule ${quoted} `) : command;
}

function addCopyButtons(within) {
  for (const box of all(".command:not(:has(button))", within)) {
    const button = box.appendChild(document.createElement("button"));
    button.textContent = "Copy";
    button.onclick = async () => {
      try {
        await navigator.clipboard.writeText(withPath(box.firstChild.textContent));
        button.textContent = "Copied";
      } catch {
        getSelection().selectAllChildren(box.firstChild);
        button.textContent = "Selected";
      }
      setTimeout(() => button.textContent = "Copy", 1500);
    };
  }
}

function centreQuotes(within) {
  for (const pane of all(".pane", within).filter(isShown)) {
    const mark = [":target", "mark.fail", "mark.pass_with_note", "mark"].map(each => pane.querySelector(each)).find(Boolean);
    if (mark) pane.scrollTop += mark.getBoundingClientRect().top - pane.getBoundingClientRect().top - pane.clientHeight / 3;
  }
}

function arrive() {
  const here = target(), sheet = here?.closest(".sheet");
  for (let part = here?.closest("details"); part; part = part.parentNode.closest("details")) part.open = true;
  document.querySelector("main").inert = Boolean(sheet);
  if (!sheet) {
    if (location.hash === "#back") opener?.focus({preventScroll: true});
    return;
  }
  const run = here.closest(".run");
  for (const chip of all("header .chip", sheet)) chip.ariaCurrent = chip.hash === "#" + run?.id ? "true" : null;
  addCopyButtons(sheet);
  showFrames(sheet);
  sheet.focus({preventScroll: true});
  sheet.scrollTop = 0;
  centreQuotes(sheet);
  const sought = here === run ? run.querySelector("mark.fail, mark.pass_with_note") : here;
  if (sought !== sheet) sought?.scrollIntoView({block: "nearest"});
}

// Left and right step through the runs; with Shift, through those that failed.
function step(forward, failedOnly) {
  const here = target().closest(".run") ?? target().querySelector(".beside");
  const runs = all(".run").filter(run => run === here || !failedOnly || run.matches(".candidate[data-tone=fail]"));
  const next = runs[runs.indexOf(here) + (forward ? 1 : -1)];
  if (next) location.replace("#" + next.id);
}

addEventListener("keydown", event => {
  if (!target()?.closest(".sheet") || event.altKey || event.ctrlKey || event.metaKey) return;
  if (event.key === "Escape") target().closest(".sheet").querySelector("header a").click();
  if (/^Arrow(Left|Right)$/.test(event.key) && !event.target.closest(".pane, .scroll")) step(event.key === "ArrowRight", event.shiftKey);
});
addEventListener("click", event => opener = event.target.closest("main a") ?? opener);
addEventListener("toggle", event => {
  if (!event.target.open || !isShown(event.target)) return;
  showFrames(event.target.parentNode);
  centreQuotes(event.target);
}, true);
addEventListener("hashchange", arrive);
addEventListener("load", () => {
  addCopyButtons(document.querySelector("main"));
  arrive();
});
