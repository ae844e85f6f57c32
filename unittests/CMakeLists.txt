find_package(GTest REQUIRED)

# One program per layer, build/bin/<Layer>Tests.
file(GLOB Layers CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *)
add_custom_target(unittests)
foreach(Layer ${Layers})
  file(GLOB Sources CONFIGURE_DEPENDS ${Layer}/*.cpp)
  if(NOT Sources)
    continue()
  endif()
  add_executable(${Layer}Tests EXCLUDE_FROM_ALL ${Sources})
  target_include_directories(${Layer}Tests PRIVATE .)
  target_compile_options(${Layer}Tests PRIVATE -O0)
  target_link_libraries(${Layer}Tests PRIVATE IsochronCore GTest::gtest_main)
  add_dependencies(unittests ${Layer}Tests)
  add_test(NAME ${Layer} COMMAND ${Layer}Tests)
endforeach()

target_link_libraries(RuntimeTests PRIVATE IsochronRuntime)
