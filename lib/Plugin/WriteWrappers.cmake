# Writes the compiler wrappers for the file Plugin into the folder Output.
file(SHA256 ${Plugin} PluginHash)

function(write_wrapper Name Driver)
  configure_file(${CMAKE_CURRENT_LIST_DIR}/wrapper.sh.in ${Output}/${Name} @ONLY
    FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE
      GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
endfunction()

write_wrapper(isochron-cc clang)
write_wrapper(isochron-c++ clang++)
