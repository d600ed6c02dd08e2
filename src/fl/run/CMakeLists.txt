target_sources(yoke_fl PRIVATE
    buffer_names.cpp instance.cpp interpreter.cpp kernels.cpp result.cpp runner.cpp scope.cpp)
