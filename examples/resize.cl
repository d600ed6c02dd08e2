// Scales a picture to the size of `out`. Give it a sampler that normalises.
kernel void resize(read_only image2d_t in, sampler_t how, write_only image2d_t out) {
    int2 p = (int2)(get_global_id(0), get_global_id(1));
    if (any(p >= get_image_dim(out))) return;
    write_imagef(out, p, read_imagef(in, how, (convert_float2(p) + 0.5f) / convert_float2(get_image_dim(out))));
}
