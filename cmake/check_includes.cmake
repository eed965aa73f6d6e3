# cmake -DFOLDER=path -DALLOWED=folder|folder... -P check_includes.cmake
# Fails if a file in FOLDER includes one of ours from a folder that is not allowed.
file(GLOB files ${FOLDER}/*.[ch]pp)
foreach(file IN LISTS files)
  file(STRINGS ${file} includes REGEX "^#include \"")
  list(FILTER includes EXCLUDE REGEX "\"(${ALLOWED})/[^/]+\"")
  foreach(include IN LISTS includes)
    message(SEND_ERROR "${file}: ${include}: src/CMakeLists.txt does not let this folder use that one")
  endforeach()
endforeach()
