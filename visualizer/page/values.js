// What number do some bits mean, and how is it written?

const scratch = new DataView(new ArrayBuffer(8));

/** An `int64` comes as a big integer, which keeps every digit. @param {string} type @param {number} low @param {number} high */
export function valueOfBits(type, low, high) {
  if (type === "uint32") return low >>> 0;
  if (type !== "float32" && type !== "float64" && type !== "int64") return low;
  scratch.setInt32(0, high);
  scratch.setInt32(4, low);
  if (type === "int64") return scratch.getBigInt64(0);
  return type === "float32" ? scratch.getFloat32(4) : scratch.getFloat64(0);
}

/** A float gets the fewest digits that identify it, up to `digits`. @param {number | bigint} value @param {string} type */
export function formatValue(value, type, digits = 17) {
  if (type === "bool") return value ? "True" : "False";
  if (typeof value === "bigint" || !type.startsWith("float")) return String(value);
  if (!Number.isFinite(value)) return String(value).replace("Infinity", "inf").toLowerCase();
  const narrow = type === "float32" ? Math.fround : Number;
  let precision = 1;
  while (precision < digits && narrow(Number(value.toPrecision(precision))) !== value) precision++;
  const rounded = Number(value.toPrecision(precision));
  const text = rounded !== 0 && (Math.abs(rounded) < 1e-4 || Math.abs(rounded) >= 1e9) ? rounded.toExponential() : String(rounded);
  return /[.e]/.test(text) ? text : `${text}.0`;
}
