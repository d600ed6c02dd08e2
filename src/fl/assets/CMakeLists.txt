target_sources(yoke_fl PRIVATE
    collapse.cpp
    csv.cpp
    image.cpp
    resize.cpp
    wave.cpp
    wave_patterns.cpp)
