// The other end of render/packet.py.

const TYPES = {
  uint8: Uint8Array, uint16: Uint16Array, int32: Int32Array, uint32: Uint32Array,
  float32: Float32Array, float64: Float64Array,
};

export function unpack(bytes) {
  const { buffer } = new Uint8Array(bytes); // a copy, because typed views need alignment
  const length = new DataView(buffer).getUint32(0, true);
  const data = JSON.parse(new TextDecoder().decode(new Uint8Array(buffer, 8, length)));
  for (const [name, [type, offset, size]] of Object.entries(data.arrays)) {
    data.arrays[name] = new TYPES[type](buffer, 8 + length + offset, size);
  }
  return data;
}
