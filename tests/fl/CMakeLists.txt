add_subdirectory(reference)
add_subdirectory(language)
add_subdirectory(host)
add_subdirectory(run)
