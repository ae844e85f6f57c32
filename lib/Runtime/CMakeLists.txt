file(GLOB Sources CONFIGURE_DEPENDS *.cpp)
file(GLOB Headers CONFIGURE_DEPENDS
  ${PROJECT_SOURCE_DIR}/include/isochron/Runtime/*.h)

# The plugin embeds the runtime as bitcode. The target named here only fixes
# the sizes of types: the plugin replaces it with each module's own. Every
# module that uses the runtime compiles it again, hence -Os.
foreach(Source ${Sources})
  get_filename_component(Name ${Source} NAME_WE)
  add_custom_command(OUTPUT ${Name}.bc DEPENDS ${Source} ${Headers} VERBATIM
    COMMAND ${LLVM_TOOLS_BINARY_DIR}/clang++ --target=x86_64-linux-gnu
      -std=c++17 -Os -fPIC -ffreestanding -nostdinc -fno-exceptions -fno-rtti
      -fno-vectorize -fno-slp-vectorize -fno-unroll-loops -fno-stack-protector
      -I${PROJECT_SOURCE_DIR}/include -emit-llvm -c ${Source} -o ${Name}.bc)
  list(APPEND Pieces ${Name}.bc)
endforeach()
add_custom_command(OUTPUT RuntimeBitcode.inc VERBATIM
  DEPENDS ${Pieces} ListBytes.cmake
  COMMAND ${LLVM_TOOLS_BINARY_DIR}/llvm-link ${Pieces} -o Runtime.bc
  COMMAND ${CMAKE_COMMAND} -DInput=Runtime.bc -DOutput=RuntimeBitcode.inc
    -P ${CMAKE_CURRENT_SOURCE_DIR}/ListBytes.cmake)
add_custom_target(IsochronRuntimeBitcode DEPENDS RuntimeBitcode.inc)

# The same code for this machine, for the unit tests.
find_library(ISOCHRON_OPENMP omp HINTS ${LLVM_LIBRARY_DIR} REQUIRED)
add_library(IsochronRuntime STATIC EXCLUDE_FROM_ALL ${Sources})
target_link_libraries(IsochronRuntime PUBLIC IsochronBase ${ISOCHRON_OPENMP})

add_subdirectory(Gpu)
