"""Stands in for a platform of PlatformIO's registry."""

from SCons.Script import Default, DefaultEnvironment  # type: ignore[import-not-found]

CHIP = ["-mcpu=cortex-m4", "-mfloat-abi=hard", "-mfpu=fpv4-sp-d16"]

env = DefaultEnvironment()
env.Replace(CC="arm-none-eabi-gcc", LINK="arm-none-eabi-gcc", SIZETOOL="")
env.Append(CCFLAGS=CHIP, LINKFLAGS=[*CHIP, "-nostartfiles", "--specs=rdimon.specs"])
env.Append(LINKFLAGS=["-Wl,-T,$PROJECT_SRC_DIR/cortex-m.ld,--no-warn-rwx-segments"])
Default(env.BuildProgram())
