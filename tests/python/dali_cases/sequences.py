from . import case


@case()
def per_frame(x):
    layout = x.one_of(None, "FW", "HW")
    data = x.data(lambda: x.array([x.integer(1, 5), 4]), layout)
    return x.fn.per_frame(data, replace=layout == "HW" or x.flag())
