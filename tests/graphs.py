"""Small ONNX graphs that stand in for detectors."""

import numpy as np
from onnx import TensorProto, helper, numpy_helper


def constant_model(output, side=64, fussy=False, **metadata):
    """Always answers `output`; if `fussy`, with NaN when the picture is white."""
    nodes = [
        helper.make_node("ReduceMean", ["images"], ["mean"], keepdims=0),
        helper.make_node("Sub", ["limit", "mean"], ["room"]),
        helper.make_node("Sqrt", ["room"], ["root"]),
        helper.make_node("Mul", ["root", "zero"], ["nothing"]),
        helper.make_node("Add", ["answer", "nothing"], ["output"]),
    ]
    values = {"answer": output, "zero": 0, "limit": 0.99 if fussy else 999}
    graph = helper.make_graph(
        nodes,
        "detector",
        [helper.make_tensor_value_info("images", TensorProto.FLOAT, [1, 3, side, side])],
        [helper.make_tensor_value_info("output", TensorProto.FLOAT, np.shape(output))],
        [
            numpy_helper.from_array(np.array(value, np.float32), name)
            for name, value in values.items()
        ],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=9)
    helper.set_model_props(model, {key: repr(value) for key, value in metadata.items()})
    return model.SerializeToString()


def two_dogs(**options):
    """A YOLOv8 head that finds one dog twice."""
    output = np.zeros((1, 6, 84))
    output[0, :, 5], output[0, :, 9] = [32, 32, 20, 10, 0.1, 0.9], [33, 32, 20, 10, 0, 0.6]
    return constant_model(output, names={0: "cat", 1: "dog"}, **options)
