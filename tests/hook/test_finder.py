import os
import subprocess
import sys

IMPORT = """
import sys, hardwon
from hardwon.hook import finder
sys.dont_write_bytecode = False
finder.install()
hardwon.__path__.insert(0, sys.argv[1])
from hardwon.extra import part
print(part.VALUE)
"""


def test_the_hooks_short_cut_follows_a_change_of_the_source(tmp_path):
    def imported():
        return subprocess.run([sys.executable, "-c", IMPORT, tmp_path], capture_output=True, text=True).stdout.strip()

    source = tmp_path / "extra" / "part.py"
    source.parent.mkdir()
    (source.parent / "__init__.py").touch()
    source.write_text("VALUE = 1")
    os.utime(source, (1000, 1000))
    assert imported() == "1"
    # With the same time and size, only the bytecode can give the old value.
    source.write_text("VALUE = 2")
    os.utime(source, (1000, 1000))
    assert imported() == "1"
    os.utime(source, (2000, 2000))
    assert imported() == "2"
