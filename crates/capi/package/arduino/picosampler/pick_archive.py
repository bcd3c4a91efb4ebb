"""Tells PlatformIO which archive suits the board's compiler flags."""

import re
import subprocess
import sys
from pathlib import Path

from SCons.Script import DefaultEnvironment  # type: ignore[import-not-found]

firmware = DefaultEnvironment()
# SCons runs this in the library's folder, and sets no __file__.
archives = Path(firmware.Dir(".").srcnode().abspath, "lib")

flags = [flag for flag in firmware.subst("$CCFLAGS $CFLAGS").split() if flag.startswith("-m")]
compiler = firmware.WhereIs(firmware.subst("$CC")) or firmware.subst("$CC")
answer = subprocess.check_output([compiler, *flags, "-E", archives / "target.h"], text=True)
target = re.search(r'picosampler_target "(.+)"', answer)
if not target:
    sys.exit("picosampler has no archive for this board. For Xtensa, use its ESP-IDF component.")

firmware.Prepend(LIBPATH=[str(archives / target[1])], LIBS=["picosampler"])
firmware.AppendUnique(LINKFLAGS=["-Wl,--gc-sections"])
