# cmake -DOUTPUT=assets.cpp -DASSETS=name=path|name=path... -P embed.cmake
# Writes the source that defines ibccsweep::assets.
set(source "#include \"support/assets/assets.hpp\"\n
const ibccsweep::Assets& ibccsweep::assets() {
  static const Assets files{\n")
string(REPLACE "|" ";" assets "${ASSETS}")
foreach(asset IN LISTS assets)
  string(REGEX MATCH "^([^=]+)=(.*)$" asset "${asset}")
  file(READ "${CMAKE_MATCH_2}" text)
  string(APPEND source "{\"${CMAKE_MATCH_1}\", R\"embedded(${text})embedded\"},\n")
endforeach()
file(WRITE "${OUTPUT}" "${source}};\n  return files;\n}\n")
