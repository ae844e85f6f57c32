file(GLOB Sources CONFIGURE_DEPENDS *.cpp)
add_executable(isochron-sched ${Sources})
target_link_libraries(isochron-sched PRIVATE IsochronCore)
target_compile_definitions(isochron-sched PRIVATE
  ISOCHRON_VERSION="${PROJECT_VERSION}")
