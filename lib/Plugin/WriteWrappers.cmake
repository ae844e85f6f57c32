# Writes the compiler wrappers for the file Plugin into the folder Output.
file(SHA256 ${Plugin} PluginHash)

function(write_wrapper Name Driver)
  configure_file(${CMAKE_CURRENT_LIST_DIR}/wrapper.sh.in ${Output}/${Name} @ONLY
    FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE
      GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
endfunction()

set(ToFrontEnd -Xclang)
set(Quiet --start-no-unused-arguments)
set(EndQuiet --end-no-unused-arguments)
write_wrapper(isochron-cc clang)
write_wrapper(isochron-c++ clang++)

set(ToFrontEnd -Xflang)
set(Quiet -Qunused-arguments)
set(EndQuiet "")
write_wrapper(isochron-fortran flang)
