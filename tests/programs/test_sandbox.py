"""Harmless probes of each limit, aimed at files and a listener that these tests set up.

A probe that could not work anywhere would pass too, so most are first shown to succeed outside.
"""

import secrets
import shutil
import socket
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import psutil
import pytest

from dpcomp.bench.programs.launchers import MIB, PlainProcess
from dpcomp.bench.programs.sandbox import FILE_BYTES, PROCESSES, SCRATCH_BYTES
from dpcomp.bench.setting import LimitError, TrialError
from tests.programs.support import GREETING, MANIFEST, estimates, python, shell, zipped
from tests.system.processes import wait_for

IMPORTS = "import os, socket, subprocess, sys, time"


def succeeds(statement, launcher):
    refusals = "(OSError, KeyError, MemoryError)"
    body = f"try:\n    {statement}\nexcept {refusals}:\n    return x * 0\nreturn x"
    return bool(estimates(python(body, top=IMPORTS), launcher).any())


def stopped_by(sandbox, statement):
    return succeeds(statement, PlainProcess()) and not succeeds(statement, sandbox)


def test_a_valid_program_gives_the_same_as_outside(sandbox):
    assert (estimates(python(), sandbox, trials=3) == estimates(python(), trials=3)).all()
    assert succeeds("import scipy.sparse; open('notes', 'w').write('mine')", sandbox)


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("javac", path="/usr/bin"), reason="Java is not installed")
def test_java_compiles_and_runs(sandbox):
    main = "System.err.print(new java.security.SecureRandom().nextInt(1) + 42);"
    files = {
        "dpcomp.toml": MANIFEST,
        "main.sh": "javac Main.java && java Main",
        "Main.java": f"class Main {{ public static void main(String[] words) {{ {main} }} }}",
    }
    with pytest.raises(TrialError, match="status 0"):
        estimates(zipped(files), sandbox, log=(log := []))
    assert "".join(log).strip() == "42"


def test_it_has_no_network(sandbox):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        assert stopped_by(sandbox, f"socket.create_connection({listener.getsockname()}, 5)")


def test_it_cannot_read_or_write_the_hosts_files(sandbox, tmp_path, settings):
    tmp_path.chmod(0o777)
    for folder in (tmp_path, settings.DATA_DIR):
        (canary := folder / "canary").write_text("secret")
        assert stopped_by(sandbox, f"open({str(canary)!r}).read()")
    assert not succeeds(f"open({str(tmp_path / 'planted')!r}, 'w')", sandbox)
    assert not (tmp_path / "planted").exists()


def test_only_its_scratch_folder_is_writable(sandbox):
    folders = "['/', '/usr', '/dev', '/code', '/tmp', os.path.dirname(sys.executable)]"
    body = f"print([f for f in {folders} if not os.statvfs(f).f_flag & os.ST_RDONLY]); return x"
    estimates(python(body, top=IMPORTS), sandbox, log=(log := []))
    assert "".join(log) == "['/tmp']\n"


def test_a_python_under_tmp_shows_its_libraries_and_nothing_else(sandbox, monkeypatch):
    with tempfile.TemporaryDirectory(dir="/tmp") as prefix:
        Path(prefix, "lib").mkdir()
        Path(prefix, "lib").chmod(0o755)
        Path(prefix, "pip.conf").touch()
        monkeypatch.setattr(sys, "prefix", prefix)
        with pytest.raises(TrialError, match="status 0"):
            estimates(shell(f"ls {prefix}"), sandbox, log=(log := []))
    assert "".join(log) == "lib\n"


def test_nothing_is_kept_between_launches(sandbox):
    assert succeeds("open('/tmp/kept', 'w')", sandbox)
    assert not succeeds("open('/tmp/kept')", sandbox)


def test_it_sees_no_secret_and_no_other_process(sandbox, monkeypatch):
    monkeypatch.setenv("CANARY", "secret")
    assert stopped_by(sandbox, "os.environ['CANARY']")
    assert stopped_by(sandbox, f"open('/proc/{psutil.Process().pid}/status')")


def test_it_is_limited_in_time_and_leaves_no_process_behind(sandbox):
    mark, log = f"60.{secrets.randbelow(10**9)}", []
    script = f"setsid sleep {mark} & echo started; sleep {mark}"

    def survivors():
        return [p for p in psutil.process_iter(["cmdline"]) if p.info["cmdline"] == ["sleep", mark]]

    seen = []

    class Watching(list):
        def append(self, text):
            seen.append(len(survivors()))
            log.append(text)

    with pytest.raises(LimitError, match="the limit is 2 s"):
        estimates(shell(script), replace(sandbox, seconds=2), log=Watching())
    assert ("".join(log), max(seen)) == ("started\n", 2)
    wait_for("its processes end", lambda: not survivors())


def test_one_process_is_limited_in_memory(sandbox):
    assert stopped_by(replace(sandbox, memory_bytes=300 * MIB), "bytearray(400 * 2**20)")


def test_processes_are_limited_in_memory_together(sandbox):
    hold = "import time; held = b'x' * 150 * 2**20; time.sleep(60)"
    body = f"[subprocess.Popen([sys.executable, '-c', {hold!r}]) for _ in range(3)]; time.sleep(60)"
    with pytest.raises(LimitError, match=r"MiB of memory .*the limit is 300 MiB"):
        estimates(python(body, top=IMPORTS), replace(sandbox, memory_bytes=300 * MIB))


def test_it_is_limited_in_processes(sandbox):
    start = "[subprocess.Popen(['sleep', '60']) for _ in range({})]".format
    assert succeeds(start(8), sandbox)
    assert stopped_by(sandbox, start(PROCESSES + 1))


def test_it_is_limited_in_what_it_stores(sandbox):
    write = "[open(str(n), 'wb').write(bytes({})) for n in range({})]".format
    assert succeeds(write(FILE_BYTES // 2, 1), sandbox)
    assert stopped_by(sandbox, write(FILE_BYTES + MIB, 1))
    assert stopped_by(sandbox, write(SCRATCH_BYTES // 4, 5))


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("yes >&2", "its log in trial 1 is past the limit of 1 MiB"),
        ("yes", "its log in trial 1 is past the limit of 1 MiB"),
        ("printf '{'; cat /dev/zero", "its reply in trial 1 is past the limit"),
    ],
)
def test_it_is_limited_in_output(sandbox, script, message):
    with pytest.raises(LimitError, match=message):
        estimates(shell(GREETING + script), sandbox)


def test_it_cannot_make_a_namespace_of_its_own(sandbox):
    log = []
    with pytest.raises(TrialError, match="status 1"):
        estimates(shell("id -u; unshare --user true"), sandbox, log=log)
    assert "65534" in "".join(log)
