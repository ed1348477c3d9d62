# What find_package(decodekit) needs. None of it has to be built.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_dir ${CMAKE_INSTALL_DATADIR}/cmake/decodekit)
install(DIRECTORY include/decodekit ${DECODEKIT_GENERATED_INCLUDE}/decodekit TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)
install(TARGETS decodekit EXPORT decodekit INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT decodekit NAMESPACE decodekit:: FILE decodekit-config.cmake
        DESTINATION ${package_dir})

write_basic_package_version_file(decodekit-config-version.cmake
                                 COMPATIBILITY SemanticVersion ARCH_INDEPENDENT)
install(FILES ${PROJECT_BINARY_DIR}/decodekit-config-version.cmake DESTINATION ${package_dir})
