"""The script that `hardwon init` registers, run without `site`. It is short, since it is compiled at each call."""

import sys

if __name__ == "__main__":
    sys.path.insert(0, __file__.rpartition("/")[0])
    hook = __import__("main")
    del sys.path[0]
    hook.main()
