file(GLOB Sources CONFIGURE_DEPENDS *.cpp)
add_library(IsochronPlugin MODULE ${Sources})
set_target_properties(IsochronPlugin PROPERTIES OUTPUT_NAME Isochron PREFIX "")
target_compile_definitions(IsochronPlugin PRIVATE
  ISOCHRON_VERSION="${PROJECT_VERSION}")
target_include_directories(IsochronPlugin PRIVATE
  ${PROJECT_BINARY_DIR}/lib/Runtime)
target_link_libraries(IsochronPlugin PRIVATE IsochronIR)
target_link_options(IsochronPlugin PRIVATE LINKER:-z,defs)
add_dependencies(IsochronPlugin IsochronRuntimeBitcode IsochronGpuRuntime)

configure_file(isochron.cfg.in ${PROJECT_BINARY_DIR}/lib/isochron.cfg @ONLY)
set_property(TARGET IsochronPlugin APPEND PROPERTY LINK_DEPENDS
  ${CMAKE_CURRENT_SOURCE_DIR}/wrapper.sh.in
  ${CMAKE_CURRENT_SOURCE_DIR}/WriteWrappers.cmake)
add_custom_command(TARGET IsochronPlugin POST_BUILD VERBATIM
  COMMAND ${CMAKE_COMMAND} -DPlugin=$<TARGET_FILE:IsochronPlugin>
    -DTools=${LLVM_TOOLS_BINARY_DIR} -DOutput=${PROJECT_BINARY_DIR}/bin
    -P ${CMAKE_CURRENT_SOURCE_DIR}/WriteWrappers.cmake)
