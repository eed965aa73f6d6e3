# cmake -DOUTPUT=assets.cpp -DASSETS=name=path|name=path... -P embed.cmake
# Writes the source that defines ibccsweep::asset.
set(source "#include \"assets/assets.hpp\"\n\n#include <map>\n
std::string_view ibccsweep::asset(std::string_view name) {
  static const std::map<std::string_view, std::string_view> files{\n")
string(REPLACE "|" ";" assets "${ASSETS}")
foreach(asset IN LISTS assets)
  string(REGEX MATCH "^([^=]+)=(.*)$" asset "${asset}")
  file(READ "${CMAKE_MATCH_2}" text)
  string(APPEND source "{\"${CMAKE_MATCH_1}\", R\"embedded(${text})embedded\"},\n")
endforeach()
file(WRITE "${OUTPUT}" "${source}};\n  return files.at(name);\n}\n")
