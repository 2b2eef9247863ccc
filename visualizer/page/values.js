// What number do some bits mean, and how is it written?

const scratch = new DataView(new ArrayBuffer(8));

/** An `int64` or a `uint64` comes as a big integer, which keeps every digit. @param {string} type @param {number} low @param {number} high */
export function valueOfBits(type, low, high) {
  if (type === "uint32") return low >>> 0;
  if (!type.startsWith("float") && !type.endsWith("int64")) return low;
  scratch.setInt32(0, high);
  scratch.setInt32(4, low);
  if (type === "int64") return scratch.getBigInt64(0);
  if (type === "uint64") return scratch.getBigUint64(0);
  // A `float16` comes widened to a `float32`.
  return type === "float64" ? scratch.getFloat64(0) : scratch.getFloat32(4);
}

/** The nearest `float16`, but for ties and overflow. @param {number} value */
function toFloat16(value) {
  const unit = 2 ** (Math.max(-14, Math.floor(Math.log2(Math.abs(value)))) - 10);
  return Math.round(value / unit) * unit;
}

/** As Python writes it. @param {string} real @param {string} imaginary */
export function formatComplex(real, imaginary) {
  const [first, second] = [real, imaginary].map((part) => part.replace(/\.0$/, ""));
  return first === "0" ? `${second}j` : `(${first}${second.startsWith("-") ? "" : "+"}${second}j)`;
}

/** A float gets the fewest digits that identify it, up to `digits` or its point. @param {number | bigint} value @param {string} type */
export function formatValue(value, type, digits = 17) {
  if (type === "bool") return value ? "True" : "False";
  // A chart has its integers as doubles, whose last digits are wrong past 2 ** 53.
  if (typeof value === "number" && type.endsWith("int64") && Math.abs(value) > Number.MAX_SAFE_INTEGER) return value.toExponential(2);
  if (typeof value === "bigint" || !type.startsWith("float")) return String(value);
  if (!Number.isFinite(value)) return String(value).replace("Infinity", "inf").toLowerCase();
  const narrow = type === "float32" ? Math.fround : type === "float16" ? toFloat16 : Number;
  const most = Math.abs(value) < 1e9 ? Math.max(digits, String(Math.trunc(Math.abs(value))).length) : digits;
  let precision = 1;
  while (precision < most && narrow(Number(value.toPrecision(precision))) !== value) precision++;
  const rounded = Number(value.toPrecision(precision));
  const text = rounded !== 0 && (Math.abs(rounded) < 1e-4 || Math.abs(rounded) >= 1e9) ? rounded.toExponential() : String(rounded);
  // `.0` would claim a digit that was rounded away.
  return /[.e]/.test(text) || !Number.isInteger(value) ? text : `${text}.0`;
}
