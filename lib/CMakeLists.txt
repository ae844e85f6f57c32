function(add_isochron_library Name)
  list(TRANSFORM ARGN APPEND /*.cpp OUTPUT_VARIABLE Patterns)
  file(GLOB Sources CONFIGURE_DEPENDS ${Patterns})
  add_library(${Name} STATIC ${Sources})
  target_link_libraries(${Name} PUBLIC IsochronBase)
endfunction()

# The polyhedral layers, which know nothing of LLVM IR.
add_isochron_library(IsochronCore
  Support Isl Solver Algebra Model Dependence Check Nonlinear Schedule
  Placement Mapping Report)

add_isochron_library(IsochronIR Lift CodeGen)
target_link_libraries(IsochronIR PUBLIC IsochronCore)

add_subdirectory(Runtime)
add_subdirectory(Plugin)
