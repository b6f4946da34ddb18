"""Ctrl-C inside the SAT solver, and a machine with no temporary folder."""

import signal
import subprocess
import sys
import time

import pytest

from exactpma import certificates
from exactpma.graphical import realise
from exactpma.runtime.errors import RunError

ENDLESS = """
import signal
from pysat.examples.genhard import PHP
from exactpma.implications.reasoning import sat_solver, satisfiable

signal.signal(signal.SIGINT, signal.default_int_handler)
solver = sat_solver(PHP(14).clauses)
try:
    print("solving", flush=True)
    satisfiable(solver, [])
except KeyboardInterrupt:
    print("interrupted")
"""


@pytest.mark.skipif(sys.platform == "win32", reason="it sends a signal")
def test_ctrl_c_inside_the_solver_is_a_keyboard_interrupt():
    with subprocess.Popen([sys.executable, "-c", ENDLESS], stdout=subprocess.PIPE, text=True) as child:
        try:
            assert child.stdout.readline() == "solving\n"
            time.sleep(0.2)
            child.send_signal(signal.SIGINT)
            assert child.communicate(timeout=60)[0] == "interrupted\n"
        finally:
            child.kill()


def test_only_a_certificate_needs_a_temporary_folder(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "missing"))
    found = realise("12|, 13|24, 24|13, 34|")
    assert (found.status, found.method) == ("unrealisable", "signs")
    with pytest.raises(RunError, match="set TMPDIR"):
        certificates.realisation(found)
