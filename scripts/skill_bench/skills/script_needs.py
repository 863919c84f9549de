"""What a skill's scripts need: packages from outside, and the network. Their source is read, and never run."""

import ast
import pkgutil
import re
import sys
import sysconfig
import warnings
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path, PurePosixPath
from typing import Literal, Optional

from .contents import Contents, is_for_development, is_sample
from .frontmatter import read_page

Kind = Literal["package", "network"]

# Standard on some Python version or system, so perhaps not on the one that runs the audit.
_SOMETIMES_STANDARD = """
    annotationlib compression tomllib aifc asynchat asyncore audioop cgi cgitb chunk crypt distutils imghdr imp lib2to3
    nntplib pipes smtpd sndhdr telnetlib uu xdrlib msvcrt nt winreg winsound _winapi fcntl grp posix pwd readline
    resource syslog termios tkinter turtle ensurepip venv binhex mailcap msilib nis ossaudiodev spwd sunau
"""
_NODE_STANDARD = """
    assert async_hooks buffer child_process cluster console constants crypto dgram dns events fs http http2 https module
    net os path perf_hooks process querystring readline stream string_decoder timers tls tty url util v8 vm
    worker_threads zlib diagnostics_channel domain inspector punycode repl sys trace_events wasi
"""
_NETWORK_MODULES = """
    urllib.request urllib2 urllib3 http.client xmlrpc.client ftplib smtplib imaplib poplib telnetlib requests httpx
    aiohttp httplib2 pycurl websocket websockets grpc paramiko boto3 anthropic openai googleapiclient
"""
_NODE_NETWORK = frozenset({"https", "http2", "axios", "node-fetch", "got", "undici", "openai"})
_STARTING = frozenset({"run", "call", "check_call", "check_output", "Popen", "system", "popen"})
_STOPPING = frozenset({"exit", "_exit", "quit", "abort", "error", "die", "fail"})

_DOWNLOAD = re.compile(r"(?:^|[;&|(`]|\b(?:then|do|if|sudo) )\s*(curl|wget|git clone|pip3? install|npm install)\s")
_DOCSTRING = re.compile(r"(?:#[^\n]*\n|\n)*r?(\"{3}|'{3})(.*?)\1", re.DOTALL)
_PYTHON_IMPORT = re.compile(r"^(?:from|import) +(\w[\w.]*)", re.MULTILINE)
_NODE_IMPORT = re.compile(r"""(?:\brequire\(|^import\b[^'"]{0,200}|^\} from )['"]([\w@][\w@/:.-]*)['"]""")
_NODE_FETCH = re.compile(r"(?<![\w.])fetch\(|\bhttp\.(?:get|request)\(")


@dataclass(frozen=True)
class Need:
    kind: Kind
    name: str
    file: str
    line: int
    is_optional: bool = False  # the script carries on without it


@dataclass(frozen=True)
class Script:
    needs: tuple[Need, ...]
    helpers: frozenset[str]  # the skill's other files that it imports
    docstring: str


def scripts(contents: Contents) -> dict[str, Script]:
    """Every script by its name, but for tests, fixtures and samples."""
    modules: dict[str, set[str]] = {}  # an importable name, and the files that it may stand for
    for name in contents.files:
        for part in name.removesuffix(".py").split("/") if name.endswith(".py") else ():
            modules.setdefault(part, set()).add(name)
    return {
        name: _script(name, read_page(path), language, modules)
        for name, path in contents.files.items()
        if not (is_for_development(name) or is_sample(name)) and (language := _language(name, path))
    }


def _script(name: str, source: str, language: str, modules: Mapping[str, set[str]]) -> Script:
    needs: dict[tuple[Kind, str], Need] = {}
    helpers: set[str] = set()
    for need in sorted(_needs_of(name, source, language), key=lambda need: (need.is_optional, need.line)):
        if need.kind == "package" and need.name in modules:
            helpers |= modules[need.name]
        else:
            needs.setdefault((need.kind, need.name), need)
    docstring = _DOCSTRING.match(source)
    return Script(tuple(needs.values()), frozenset(helpers), docstring[2] if docstring else "")


def _needs_of(name: str, source: str, language: str) -> Iterator[Need]:
    if language == "python":
        yield from _python(name, source)
    else:
        read = _shell_line if language == "shell" else _node_line
        for number, line in enumerate(source.split("\n"), start=1):
            if not line.lstrip().startswith(("#", "//", "*")):
                yield from (Need(kind, what, name, number) for kind, what in read(line.strip()))


def _language(name: str, path: Path) -> Optional[str]:
    mark = PurePosixPath(name).suffix.lstrip(".")
    if not mark:
        with path.open("rb") as file:
            interpreter = re.match(rb"#!.*\b(python|node|bash|zsh|sh)", file.readline(200))
        mark = interpreter[1].decode("ascii") if interpreter else ""
    if mark in ("py", "python"):
        return "python"
    if mark in ("sh", "bash", "zsh"):
        return "shell"
    return "node" if mark in ("js", "mjs", "cjs", "ts", "node") else None


def _shell_line(line: str) -> Iterator[tuple[Kind, str]]:
    if download := _DOWNLOAD.search(line):
        yield "network", download[1]


def _node_line(line: str) -> Iterator[tuple[Kind, str]]:
    if imported := _NODE_IMPORT.search(line):
        module = imported[1].removeprefix("node:")
        if module == imported[1] and module.partition("/")[0] not in _NODE_STANDARD.split():
            yield "package", module
        if module in _NODE_NETWORK:
            yield "network", module
    if call := _NODE_FETCH.search(line):
        yield "network", call[0].rstrip("(")


def _python(name: str, source: str) -> Iterator[Need]:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # a stranger's odd escapes are not for our console
            tree = ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        # Perhaps written for a newer Python than this one. Its unindented imports are still plain to see.
        for number, line in enumerate(source.split("\n"), start=1):
            if imported := _PYTHON_IMPORT.match(line):
                yield from _imported([imported[1]], name, number, is_optional=False)
        return
    nodes = list(ast.walk(tree))
    exits = _failing_returns(nodes)
    optional = {inner for node in nodes for statement in _dispensable(node, exits) for inner in ast.walk(statement)}
    has_sockets = any(isinstance(node, ast.alias) and node.name == "socket" for node in nodes)
    for node in nodes:
        if isinstance(node, (ast.Import, ast.ImportFrom, ast.Call)):
            yield from _imported(_modules(node), name, node.lineno, is_optional=node in optional)
        if isinstance(node, ast.Call) and (what := _connection(node, has_sockets=has_sockets)):
            yield Need("network", what, name, node.lineno)


def _modules(node: ast.AST) -> list[str]:
    if isinstance(node, ast.Import):
        return [alias.name for alias in node.names]
    if isinstance(node, ast.ImportFrom) and not node.level:
        return [f"{node.module}.{alias.name}" for alias in node.names]
    if isinstance(node, ast.Call) and _called(node) in ("import_module", "__import__") and node.args:
        written = node.args[0].value if isinstance(node.args[0], ast.Constant) else None
        return [written] if isinstance(written, str) and written[:1].isalpha() else []
    return []


def _imported(modules: list[str], file: str, line: int, *, is_optional: bool) -> Iterator[Need]:
    for module in modules:
        top = module.partition(".")[0]
        if top not in _standard_library():
            yield Need("package", top, file, line, is_optional)
        for client in _NETWORK_MODULES.split():
            if f"{module}.".startswith(f"{client}."):
                yield Need("network", client, file, line)


def _failing_returns(nodes: list[ast.AST]) -> set[ast.AST]:
    """The returns by which the script gives up: those in `main`, or in a function whose result is its exit status.

    `return 0` and `return fallback()` carry on. So does a return elsewhere, which gives its caller a default.
    """
    exits = [node for node in nodes if isinstance(node, ast.Call) and _called(node) in ("exit", "SystemExit")]
    entries = {"main", *(_called(given) for call in exits for given in call.args if isinstance(given, ast.Call))}
    return {
        inner
        for node in nodes
        if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)) and node.name in entries
        for inner in ast.walk(node)
        if isinstance(inner, ast.Return)
        and not isinstance(inner.value, ast.Call)
        and not (isinstance(inner.value, ast.Constant) and inner.value.value == 0)
    }


def _dispensable(node: ast.AST, exits: set[ast.AST]) -> list[ast.stmt]:
    """The statements that the script can do without: those under TYPE_CHECKING, or tried with a fallback."""
    if isinstance(node, ast.If) and "TYPE_CHECKING" in (getattr(node.test, "id", ""), getattr(node.test, "attr", "")):
        return node.body
    if not isinstance(node, ast.Try):
        return []
    for handler in node.handlers:
        caught = ast.dump(handler.type) if handler.type else "Exception"
        stops = any(inner in exits or _stops(inner) for inner in ast.walk(handler))
        if re.search(r"ImportError|ModuleNotFoundError|Exception", caught) and not stops:
            return [*node.body, *handler.body]
    return []


def _stops(node: ast.AST) -> bool:
    return isinstance(node, ast.Raise) or (isinstance(node, ast.Call) and _called(node) in _STOPPING)


def _connection(call: ast.Call, *, has_sockets: bool) -> Optional[str]:
    """Finds a socket's connection to a (host, port). A socket alone is often opened only to find a free port."""
    called = _called(call)
    to_address = bool(call.args) and isinstance(call.args[0], ast.Tuple)
    if called == "create_connection" or (has_sockets and called.startswith("connect") and to_address):
        return "socket"
    download = _DOWNLOAD.search(" ".join(_literal_words(call)) + " ") if called in _STARTING else None
    return download[1] if download else None


def _called(call: ast.Call) -> str:
    return str(getattr(call.func, "attr", "") or getattr(call.func, "id", ""))


def _literal_words(call: ast.Call) -> list[str]:
    """The text written out in a call's first argument."""
    nodes = ast.walk(call.args[0]) if call.args else ()
    return [node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)]


@cache
def _standard_library() -> frozenset[str]:
    names = set(getattr(sys, "stdlib_module_names", ()))
    if not names:  # Python 3.9 keeps no list, so its folders are listed
        home = Path(sysconfig.get_path("stdlib"))
        folders = [str(folder) for folder in (home, home / "lib-dynload", home.parent / "DLLs")]
        names = {module.name for module in pkgutil.iter_modules(folders)} | set(sys.builtin_module_names)
    return frozenset({*names, *_SOMETIMES_STANDARD.split(), "__main__"})
