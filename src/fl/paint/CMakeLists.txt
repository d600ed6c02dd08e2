target_sources(yoke_fl PRIVATE builtins.cpp fused_kernel.cpp graph.cpp painter.cpp studio.cpp)
yoke_embed(yoke_fl blur.cl formulas.cl pixels.cl preamble.cl)
