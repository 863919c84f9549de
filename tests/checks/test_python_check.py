import pytest

from judging import finding, produce
from skill_bench.model import Case, Input, ToolCall, Trace
from skill_bench.testset import user_code


def run(tmp_path, source, inputs=(), **more):
    module = produce(tmp_path, {"mine.py": source})["mine.py"]
    case = Case(1, "Go.", inputs=inputs, modules={"mine.py": module})
    return finding("python", "é answer", case=case, module="mine.py", function="f", **more)


@pytest.mark.parametrize(
    ("returned", "verdict", "value"),
    [
        ("answer == 'é answer'", "pass", None),
        ("False, 'why'", "fail", None),
        ("1", "pass", 1.0),
        ("__import__('fractions').Fraction(1, 4), 'why'", "fail", 0.25),
        ("{'verdict': 'pass', 'value': 0.8}", "pass", 0.8),
        ("{'verdict': 'deferred', 'value': 0.8}", "deferred", None),
        *[(bad, "error", None) for bad in ("None", "'no'", "7", "float('nan')", "{'fine': True}", "object()", "[]")],
        ("'fail', 'why'", "fail", None),
        ("{'passed': True, 'evidence': 'why'}", "pass", None),
        ("{'pass': True, 'score': 0.8, 'reason': 'why'}", "pass", 0.8),
        ("{'passed': True, 'verdict': 'fail'}", "error", None),
    ],
)
def test_what_a_function_may_return(tmp_path, returned, verdict, value):
    found = run(tmp_path, f"def f(answer): return {returned}")
    assert (found.verdict, found.value) == (verdict, value)


@pytest.mark.parametrize(
    ("source", "said"),
    [
        ("def f(answer):\n    return 1 / 0", "ZeroDivisionError at line 2 of mine.py"),
        ("def f(answer:", "SyntaxError"),
        ("import sys; sys.exit(0)", "SystemExit"),
        ("import os; os._exit(0)", "ended its process"),
        ("def g(answer): pass", "functions: g"),
        ("def f(answer, folder): pass", "prompt, inputs, outputs"),
        ("def f(answer): input()", "EOFError"),
    ],
)
def test_a_broken_module_is_a_harness_error(tmp_path, source, said):
    found = run(tmp_path, source)
    assert found.verdict == "error"
    assert said in found.evidence


def test_a_hang_is_stopped(tmp_path):
    found = run(tmp_path, "while True: pass", timeout=0.2)
    assert (found.verdict, found.evidence) == ("error", "f() in mine.py was stopped after 0.2 seconds.")


def test_it_gets_copies_of_what_it_asks_for_and_leaves_no_trace(tmp_path, capfd):
    source = """
import helper, threading, time
def f(answer, prompt, inputs, outputs, **more):
    print("noise" * 100000)
    threading.Thread(target=time.sleep, args=[600]).start()
    seen = [prompt, (inputs / "d/q.csv").read_text(), (outputs / "r.md").read_text(), helper.WORD]
    (outputs / "r.md").unlink()
    return True, " ".join([*seen, more["args"]["k"], more["tool_calls"][0]["name"]])
"""
    produce(tmp_path, {"helper.py": "WORD = 'helped'"})
    files, trace = produce(tmp_path, {"r.md": "out"}), Trace(tool_calls=(ToolCall("Bash"),))
    found = run(tmp_path, source, (Input("d/q.csv", content="in"),), files=files, trace=trace, args={"k": "v"})
    assert found.evidence == "Go. in out helped v Bash"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["helper.py", "mine.py", "r.md"]
    assert capfd.readouterr() == ("", "")


def test_local_imports_are_followed_without_running_them(tmp_path):
    sources = {
        "main.py": "import os, one\ndef f():\n    from pack import two\nraise SystemExit",
        "one.py": "import main",
        "pack/__init__.py": "",
        "pack/two.py": "from . import three",
        "pack/three.py": "not python (",
        "unused.py": "",
    }
    files = produce(tmp_path, sources)
    assert set(user_code.local_imports(files["main.py"])) == set(files.values()) - {
        files["main.py"],
        files["unused.py"],
    }
