# Sets Result to the reason why this project's compilers cannot load a plugin
# built for LLVM Major, or to nothing if they can.
function(isochron_check_compilers Major Result)
  set(${Result} "" PARENT_SCOPE)
  foreach(Language C CXX Fortran)
    set(Id "${CMAKE_${Language}_COMPILER_ID}")
    set(Found "${Id} ${CMAKE_${Language}_COMPILER_VERSION}")
    if(Id AND NOT Found MATCHES "^(Clang|LLVMFlang) ${Major}\\.")
      set(${Result} "Isochron needs the compilers of LLVM ${Major}, but \
CMAKE_${Language}_COMPILER is ${Found}." PARENT_SCOPE)
      return()
    endif()
  endforeach()
endfunction()
