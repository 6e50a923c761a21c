from plugin_support import needs_build, run_alone


@needs_build
def test_a_plugin_runs_on_the_gpu(tmp_path):
    program = """
        load_library(EXAMPLE)
        rng = np.random.default_rng(0)
        samples = [rng.integers(0, 256, size, dtype="uint8") for size in (700, 0, 3, 256)]
        expected = [np.where(sample < 90, sample, 255 - sample).tolist() for sample in samples]

        @stoker.pipeline_def(batch_size=4)
        def pipeline():
            data = fn.external_source(lambda: samples).gpu()
            return data, fn.example.solarize(data, threshold=90)

        data, piped = pipeline().run()
        for output in piped, eager.example.solarize(data, threshold=90):
            assert isinstance(output, stoker.tensors.TensorListGPU)
            assert [np.array(sample).tolist() for sample in output.as_cpu()] == expected
    """
    run_alone(tmp_path, program)
