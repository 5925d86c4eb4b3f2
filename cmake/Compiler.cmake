# The language, warnings and code generation of every target.

set(CMAKE_C_STANDARD 17)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
if(top_level)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
endif()

# -O3 is kept for the kernels. Debug information lets a debugger follow a replayed case.
set(CMAKE_C_FLAGS_RELEASE "-O2 -g1 -DNDEBUG")
# A parent project may have no build type, and a check makes millions of calls.
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES AND NOT CMAKE_C_FLAGS MATCHES "-O")
  add_compile_options(-O2)
endif()

add_compile_definitions(_GNU_SOURCE)
add_compile_options(
  -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla -Wformat=2
  -Wno-unused-parameter # callbacks have fixed signatures
  -ffp-contract=off -fno-math-errno -fno-semantic-interposition
  $<$<BOOL:${VC_WERROR}>:-Werror>)

if(VC_SANITIZE)
  add_compile_options(-fsanitize=${VC_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${VC_SANITIZE})
  add_compile_definitions(VC_SANITIZED)
endif()

set(VC_KERNEL_FLAGS $<$<CONFIG:Release>:-O3>)
# The kernels are unrolled, and compile in half the time if each access is checked by a call.
if(VC_SANITIZE MATCHES address AND CMAKE_C_COMPILER_ID STREQUAL "Clang"
   AND CMAKE_C_COMPILER_VERSION VERSION_GREATER_EQUAL 13)
  list(APPEND VC_KERNEL_FLAGS -fsanitize-address-outline-instrumentation)
endif()

# The instruction sets that the kernels are compiled for.
set(VC_ISAS baseline)
if(VC_PORTABLE)
  add_compile_definitions(VC_PORTABLE)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  list(APPEND VC_ISAS avx2 avx512)
  set(VC_FLAGS_avx2 -DVC_BUILD_AVX2 -mavx2 -mfma -mbmi2)
  set(VC_FLAGS_avx512 -DVC_BUILD_AVX512 -mavx512f -mavx512dq -mavx512bw -mavx512vl -mfma -mbmi2
                      -mprefer-vector-width=512)
endif()

# A tiny op spends its time in the API's small functions, so inlining across files saves a quarter
# of it. The objects hold plain code as well, with which the many tests link quickly.
option(VC_LTO "Optimise across files in gcc's release build; OFF relinks much faster" ON)
if(VC_LTO AND CMAKE_C_COMPILER_ID STREQUAL "GNU" AND CMAKE_BUILD_TYPE STREQUAL "Release"
   AND NOT VC_SANITIZE)
  set(VC_LTO_COMPILE -flto -ffat-lto-objects --param=max-inline-insns-auto=40)
  set(VC_LTO_LINK -flto=auto)
  set(VC_QUICK_LINK -fno-lto)
endif()

# Each test links the whole project, which mold and lld do many times faster than GNU ld.
if(VC_TESTS AND NOT SKBUILD AND NOT CMAKE_CROSSCOMPILING)
  include(CheckLinkerFlag)
  foreach(linker mold lld)
    find_program(VC_LINKER_${linker} ld.${linker})
    if(VC_LINKER_${linker})
      check_linker_flag(C -fuse-ld=${linker} VC_CAN_USE_${linker})
      if(VC_CAN_USE_${linker})
        list(APPEND VC_QUICK_LINK -fuse-ld=${linker})
        break()
      endif()
    endif()
  endforeach()
endif()
