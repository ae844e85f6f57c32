cmake_minimum_required(VERSION 3.21)
project(Isochron VERSION 0.1.0 LANGUAGES C CXX)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
option(ISOCHRON_BUILD_TESTS "Build the unit tests and configure lit"
  ${PROJECT_IS_TOP_LEVEL})

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22/lib/cmake/llvm)

# Polly's isl headers come first, and isl itself comes from libLLVM: a system
# libisl is a different build.
add_library(IsochronBase INTERFACE)
target_include_directories(IsochronBase INTERFACE include)
target_include_directories(IsochronBase SYSTEM INTERFACE
  ${LLVM_INSTALL_PREFIX}/include/polly ${LLVM_INCLUDE_DIRS})
target_compile_options(IsochronBase INTERFACE
  -fno-exceptions -fno-rtti -Wall -Wextra -Wno-missing-field-initializers)
target_link_libraries(IsochronBase INTERFACE LLVM)

add_subdirectory(lib)
add_subdirectory(utils/isochron-sched)
add_subdirectory(utils/packaging)
if(ISOCHRON_BUILD_TESTS)
  enable_testing()
  add_subdirectory(unittests)
endif()
