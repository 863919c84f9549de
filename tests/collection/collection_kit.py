"""A repository of skills, and a scripted agent that is right only while its skill says to count."""

import json
import subprocess

import scripted_agent as agent
from benchkit import SKILL_MD, ask, cases, write

# It reads the skill and the pages that it links. The model "wise" needs no skill.
FOLLOWS = """
text = Path(skill, "SKILL.md").read_text() if skill else ""
text += "".join(Path(skill, link).read_text() for link in re.findall(r"\\.\\./\\S+md", text))
if os.environ["SKILL_BENCH_MODEL"] == "wise" or (text and "Guess" not in text):
    print(answer(True))
else:
    print(answer(False))
sys.exit()
"""


def add_skill(folder, name, body="", evals=None, **top):
    write(folder / name / "SKILL.md", SKILL_MD.replace("parcel-notes", name) + body)
    if evals != []:
        write(folder / name / "evals/evals.json", {"evals": evals or cases(1), **top})
    return folder / name


def edit_set(skill, change):
    path = skill / "evals/evals.json"
    document = json.loads(path.read_text("utf-8"))
    change(document)
    write(path, document)


def git(folder, *words):
    command = ["git", "-c", "user.name=a", "-c", "user.email=a@example.com", *words]
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout.strip()


def commit(folder):
    for words in (["init"], ["add", "-A"], ["commit", "-m", "work"]):
        git(folder, *words)


def arguments(tmp_path, target, *options, first=""):
    command = agent.command(tmp_path / "log", first + FOLLOWS)
    agents = ["--agent-command", command, "--grader-command", command]  # so that no test starts Claude Code
    return ["run", target, "--yes", "--workspace", tmp_path / "work", *agents, *options]


def run(tmp_path, target, *options, expect=0, first=""):
    return ask(*arguments(tmp_path, target, *options, first=first), expect=expect)


def column(result, key):
    return {row["skill"]: row[key] for row in result["skills"]}


def starts(tmp_path):
    return len(agent.starts(tmp_path / "log"))
