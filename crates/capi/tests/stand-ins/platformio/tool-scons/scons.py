"""PlatformIO's SCons, from PyPI."""

from SCons.Script import main  # type: ignore[import-not-found]

main()
