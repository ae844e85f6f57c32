# Whatever links to one of these targets is compiled with Isochron.
add_library(IsochronCpu INTERFACE)
target_compile_options(IsochronCpu INTERFACE
  "$<BUILD_INTERFACE:-fpass-plugin=$<TARGET_FILE:IsochronPlugin>>"
  "$<INSTALL_INTERFACE:-fpass-plugin=$<TARGET_FILE:Isochron::Plugin>>")
# Ninja compiles a target's files without waiting for the libraries that it
# depends on, but it does wait for a custom target.
add_custom_target(IsochronPluginBuilt)
add_dependencies(IsochronPluginBuilt IsochronPlugin)
add_dependencies(IsochronCpu IsochronPluginBuilt)

add_library(IsochronMulticore INTERFACE)
target_compile_options(IsochronMulticore INTERFACE
  "SHELL:-mllvm -isochron-target=multicore")
target_link_libraries(IsochronMulticore INTERFACE
  IsochronCpu ${ISOCHRON_OPENMP})

add_library(IsochronGpu INTERFACE)
target_compile_options(IsochronGpu INTERFACE
  "SHELL:-mllvm -isochron-target=gpu")
target_link_libraries(IsochronGpu INTERFACE IsochronCpu IsochronGpuRuntime)

set_target_properties(IsochronPlugin PROPERTIES EXPORT_NAME Plugin)
set_target_properties(IsochronGpu PROPERTIES EXPORT_NAME Gpu)
set_target_properties(IsochronGpuRuntime PROPERTIES EXPORT_NAME GpuRuntime)
set_target_properties(IsochronCpu PROPERTIES EXPORT_NAME Isochron)
set_target_properties(IsochronMulticore PROPERTIES EXPORT_NAME Multicore)
add_library(Isochron::Isochron ALIAS IsochronCpu)
add_library(Isochron::Multicore ALIAS IsochronMulticore)
add_library(Isochron::Gpu ALIAS IsochronGpu)

if(NOT PROJECT_IS_TOP_LEVEL)
  # The plugin is a tool: a debug build of its user must not slow it down, and
  # clang cannot load one that was built with a sanitizer.
  target_compile_options(IsochronBase INTERFACE -O2 -fno-sanitize=all)
  target_link_options(IsochronBase INTERFACE -fno-sanitize=all)
  include(IsochronCheckCompilers.cmake)
  isochron_check_compilers(${LLVM_VERSION_MAJOR} Problem)
  if(Problem)
    message(FATAL_ERROR "${Problem}")
  endif()
  return()
endif()

# The wrappers look for the plugin in ../lib, so these folders are fixed.
set(PackageDir lib/cmake/Isochron)
install(TARGETS IsochronPlugin IsochronCpu IsochronMulticore IsochronGpu
  IsochronGpuRuntime EXPORT IsochronTargets
  LIBRARY DESTINATION lib ARCHIVE DESTINATION lib)
install(FILES ${PROJECT_BINARY_DIR}/lib/isochron.cfg DESTINATION lib)
install(DIRECTORY ${PROJECT_BINARY_DIR}/bin/ DESTINATION bin
  USE_SOURCE_PERMISSIONS FILES_MATCHING PATTERN "isochron-*")
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs/ DESTINATION share/doc/isochron)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION share/doc/isochron)

include(CMakePackageConfigHelpers)
configure_file(IsochronConfig.cmake.in IsochronConfig.cmake @ONLY)
write_basic_package_version_file(IsochronConfigVersion.cmake
  COMPATIBILITY SameMinorVersion)
install(EXPORT IsochronTargets NAMESPACE Isochron:: DESTINATION ${PackageDir})
install(FILES IsochronCheckCompilers.cmake
  ${CMAKE_CURRENT_BINARY_DIR}/IsochronConfig.cmake
  ${CMAKE_CURRENT_BINARY_DIR}/IsochronConfigVersion.cmake
  DESTINATION ${PackageDir})

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME isochron)
set(CPACK_PACKAGE_CONTACT "The Isochron developers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Loop optimiser for clang and flang")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
  "An LLVM plugin that tiles, vectorises and threads numeric loop nests
without changing their results.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_DEPENDS
  "clang-${LLVM_VERSION_MAJOR}, libllvm${LLVM_VERSION_MAJOR}, \
libomp-${LLVM_VERSION_MAJOR}-dev")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS flang-${LLVM_VERSION_MAJOR})
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
include(CPack)
