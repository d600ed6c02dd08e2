target_sources(yoke_fl PRIVATE
    checks.cpp
    condition.cpp
    decimal.cpp
    declarations.cpp
    diagnostics.cpp
    inclusion.cpp
    kernel_files.cpp
    kernel_preprocessor.cpp
    loader.cpp
    names.cpp
    parser.cpp
    preprocessor.cpp
    script.cpp
    source_text.cpp
    words.cpp)
