target_sources(yoke_fl PRIVATE queue.cpp)
