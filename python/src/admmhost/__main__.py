"""python -m admmhost is the command line."""

import os
import subprocess
import sys

from admmhost import binary

if __name__ == "__main__":
    if sys.platform == "win32":  # whose exec would return to the shell at once
        sys.exit(subprocess.call([binary(), *sys.argv[1:]]))
    os.execv(binary(), [binary(), *sys.argv[1:]])
