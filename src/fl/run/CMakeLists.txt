target_sources(yoke_fl PRIVATE instance.cpp interpreter.cpp kernels.cpp result.cpp runner.cpp scope.cpp)
