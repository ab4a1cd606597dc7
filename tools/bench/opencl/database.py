"""What CLBlast's database has for a device, which only its C++ interface tells."""

import ctypes
from ctypes import Structure, addressof, byref, c_char_p, c_float, c_size_t, c_void_p

from kernels import Json

from .device import OpenCLError

# clblast::RetrieveParameters. The name binds it to the layouts below, which are libstdc++'s.
RETRIEVE = (
    "_ZN7clblast18RetrieveParametersEP13_cl_device_idRKNSt7__cxx1112basic_stringIcSt11char_traitsIc"
    "ESaIcEEENS_9PrecisionERSt13unordered_mapIS7_mSt4hashIS7_ESt8equal_toIS7_ESaISt4pairIS8_mEEE"
)


class String(Structure):
    _fields_ = (("text", c_char_p), ("size", c_size_t), ("room", c_size_t * 2))


class Node(Structure):
    _fields_ = (("next", c_void_p), ("key", String), ("value", c_size_t))


class UnorderedMap(Structure):
    _fields_ = (
        ("buckets", c_void_p),
        ("bucket_count", c_size_t),
        ("first", c_void_p),
        ("size", c_size_t),
        ("max_load", c_float),
        ("next_resize", c_size_t),
        ("single_bucket", c_void_p),
    )


def retrieve(library: ctypes.CDLL, device: c_void_p, kernel: bytes, precision: int) -> Json:
    """The parameters of `kernel`, which must have run once for this precision."""
    found = UnorderedMap(bucket_count=1, max_load=1)
    found.buckets = addressof(found) + UnorderedMap.single_bucket.offset
    name = String(kernel, len(kernel))
    if status := library[RETRIEVE](device, byref(name), precision, byref(found)):
        raise OpenCLError(f"RetrieveParameters failed with status {status}")
    parameters, address = {}, found.first
    while address:
        node = Node.from_address(address)
        parameters[node.key.text.decode()], address = node.value, node.next
    return parameters
