# Writes the bytes of the file Input to Output, as a C initialiser list.
file(READ ${Input} Hex HEX)
string(REGEX REPLACE "(..)" "0x\\1,\n" Bytes ${Hex})
file(WRITE ${Output} "${Bytes}")
