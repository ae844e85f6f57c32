# Programs built for the GPU link this, so it must need only the C library.
file(GLOB Sources CONFIGURE_DEPENDS *.cpp)
add_library(IsochronGpuRuntime STATIC ${Sources})
set_target_properties(IsochronGpuRuntime PROPERTIES
  OUTPUT_NAME IsochronGpu
  ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
target_include_directories(IsochronGpuRuntime PRIVATE
  ${PROJECT_SOURCE_DIR}/include)
target_compile_options(IsochronGpuRuntime PRIVATE
  -fno-exceptions -fno-rtti -fno-sanitize=all -Wall -Wextra)
