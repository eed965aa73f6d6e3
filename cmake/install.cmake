# What `cmake --install` and the packages hold. The traffic programs add themselves.
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME main)
set(share ${CMAKE_INSTALL_DATADIR}/ibccsweep)

install(TARGETS ibccsweep)
install(DIRECTORY configs experiments templates DESTINATION ${share} USE_SOURCE_PERMISSIONS
  PATTERN report EXCLUDE PATTERN completion EXCLUDE PATTERN schema-definitions.json EXCLUDE)
install(FILES README.md CHANGELOG.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)
install(FILES templates/completion/ibccsweep.bash RENAME ibccsweep
  DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
# Under /usr, Debian's zsh looks in the first. Otherwise zsh looks in the second.
set(zsh ${CMAKE_INSTALL_DATADIR}/zsh)
install(FILES templates/completion/_ibccsweep DESTINATION ${zsh}/vendor-completions)
install(FILES templates/completion/_ibccsweep DESTINATION ${zsh}/site-functions)

foreach(kind campaign site)
  set(schema ${PROJECT_BINARY_DIR}/${kind}.schema.json)
  add_custom_command(OUTPUT ${schema} COMMAND ibccsweep schema ${kind} > ${schema} DEPENDS ibccsweep)
  add_custom_target(${kind}_schema ALL DEPENDS ${schema})
  install(FILES ${schema} DESTINATION ${share})
endforeach()

# manual_page(NAME SECTION SUMMARY pages...)
function(manual_page name section summary)
  list(TRANSFORM ARGN REPLACE "(.+)" "${PROJECT_SOURCE_DIR}/docs/\\1.md" OUTPUT_VARIABLE pages)
  set(script ${PROJECT_SOURCE_DIR}/scripts/manual-page)
  set(page ${PROJECT_BINARY_DIR}/${name}.${section})
  add_custom_command(OUTPUT ${page}.gz DEPENDS ${script} ${pages} VERBATIM
    COMMAND ${script} ${name}.${section} ${PROJECT_VERSION} ${summary} ${pages} > ${page}
    COMMAND gzip -9nf ${page})
  add_custom_target(${name}_page ALL DEPENDS ${page}.gz)
  install(FILES ${page}.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man${section})
endfunction()

if(LOWDOWN)
  manual_page(ibccsweep 1 "tune InfiniBand congestion control"
    runbook commands hotspots tune guarantees emulator install)
  manual_page(ibccsweep-campaign 5 "what to vary, what to run and what counts as good"
    campaigns parameters dcqcn traffic search)
  manual_page(ibccsweep-site 5 "a fabric, and how to drive it" sites model)
  manual_page(ibccsweep-results 5 "the results directory, and its views" results)
else()
  message(WARNING "lowdown was not found, so there will be no manual pages")
endif()

# The OpenSM that scripts/setup has unpacked must outlive the checkout. It is not ours to package.
install(PROGRAMS .deps/opensm/usr/sbin/opensm DESTINATION libexec/ibccsweep OPTIONAL COMPONENT unpackaged)

if(IBCCSWEEP_TOOLCHAIN)
  include(cmake/licences.cmake)
endif()
