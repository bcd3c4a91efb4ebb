//! Reads rows of logits from NumPy's `.npy` files, one at a time, so that a file's size is no limit.

use std::fs::File;
use std::io::{self, BufReader, Cursor, Read, Seek, SeekFrom};
use std::path::Path;

use half::f16;
use npyz::{DType, Endianness, NpyHeader, Order, TypeChar};

const MAGIC: &[u8] = b"\x93NUMPY";
/// NumPy's own limit.
const MAX_HEADER: u64 = 10_000;
/// A pipe cannot seek, so it is held in memory.
const MAX_PIPED: u64 = 1 << 28;

/// All the rows of a file of floats.
pub fn read_rows(path: &Path) -> Result<Vec<Vec<f32>>, String> {
    let rows = |mut array: Array| (0..array.rows()).map(|row| array.row(row)).collect();
    Array::open(path).and_then(rows).map_err(|cause| format!("{path:?}: {cause}"))
}

trait Input: Read + Seek {}
impl<T: Read + Seek> Input for T {}

/// An array whose last axis is the vocabulary. Its rows are numbered in C order.
pub struct Array {
    input: BufReader<Box<dyn Input>>,
    /// Where the values begin in `input`.
    start: u64,
    header: NpyHeader,
    element: Element,
    /// What the values are multiplied by. Integers have none until the user gives it.
    pub scale: Option<f32>,
}

impl Array {
    pub fn open(path: &Path) -> Result<Self, String> {
        if path.is_dir() {
            return Err("it is a directory; name a .npy file in it".into());
        }
        let file = File::open(path).map_err(unreadable)?;
        if file.metadata().map_err(unreadable)?.is_file() {
            return Self::new(file);
        }
        let mut pipe = file.take(MAX_PIPED);
        let mut bytes = read_header(&mut pipe)?;
        pipe.read_to_end(&mut bytes).map_err(unreadable)?;
        if pipe.limit() == 0 {
            return Err(format!("a pipe may hold {} MiB; save it to a file", MAX_PIPED >> 20));
        }
        Self::new(Cursor::new(bytes))
    }

    pub fn new(mut input: impl Read + Seek + 'static) -> Result<Self, String> {
        let bytes = read_header(&mut input)?;
        let header = NpyHeader::from_reader(bytes.as_slice())
            .map_err(|_| "its header is damaged; save it again with numpy.save")?;
        let (element, start) = (Element::of(&header.dtype())?, bytes.len() as u64);
        let held = input.seek(SeekFrom::End(0)).map_err(unreadable)?.saturating_sub(start);
        check_shape(header.shape(), header.len() * element.size as u64, held)?;
        let scale = (element.class == TypeChar::Float).then_some(1.0);
        Ok(Self { input: BufReader::new(Box::new(input)), start, header, element, scale })
    }

    pub fn shape(&self) -> &[u64] {
        self.header.shape()
    }

    pub fn vocabulary(&self) -> u64 {
        self.shape()[self.shape().len() - 1]
    }

    pub fn rows(&self) -> u64 {
        self.header.len() / self.vocabulary()
    }

    pub fn row(&mut self, row: u64) -> Result<Vec<f32>, String> {
        let scale = self.scale.ok_or("it holds integers; give --scale, the logit of one step")?;
        if row >= self.rows() {
            return Err(format!("it has no row {row}; the last is {}", self.rows() - 1));
        }
        let (mut first, mut rest) = (0, row);
        for (len, stride) in self.shape().iter().zip(self.header.strides()).rev().skip(1) {
            first += rest % len * stride;
            rest /= len;
        }
        let size = self.element.size as u64;
        let gap = if self.header.order() == Order::C { 0 } else { (self.rows() - 1) * size };
        self.input.seek(SeekFrom::Start(self.start + first * size)).map_err(unreadable)?;
        let values = (0..self.vocabulary()).map(|_| {
            let value = self.element.read(&mut self.input)?;
            self.input.seek_relative(gap as i64)?;
            Ok(value * scale)
        });
        values.collect::<io::Result<_>>().map_err(unreadable)
    }
}

fn unreadable(error: io::Error) -> String {
    format!("cannot read it: {error}")
}

/// The file's bytes before its values, checked as far as npyz needs: it would allocate any length
/// that they claim, recurse into any nesting and multiply any shape.
fn read_header(input: &mut impl Read) -> Result<Vec<u8>, String> {
    const TRUNCATED: &str = "it is truncated within its header; copy or save it again";
    let mut bytes = Vec::new();
    input.take(12).read_to_end(&mut bytes).map_err(unreadable)?;
    let (text_start, text_len) = match bytes.strip_prefix(MAGIC) {
        None if bytes.is_empty() => return Err("it is empty".into()),
        None if bytes.starts_with(b"PK") => {
            return Err("it is a zip archive, such as .npz or .pt, not a .npy file; \
                        save one array with numpy.save"
                .into());
        }
        None => return Err("it is not a .npy file; save the logits with numpy.save".into()),
        Some(&[1, 0, a, b, _, _]) => (10, u64::from(u16::from_le_bytes([a, b]))),
        Some(&[2 | 3, 0, a, b, c, d]) => (12, u64::from(u32::from_le_bytes([a, b, c, d]))),
        Some(&[major, minor, _, _, _, _]) => {
            return Err(format!("its format has version {major}.{minor}; 1.0 to 3.0 can be read"));
        }
        Some(_) => return Err(TRUNCATED.into()),
    };
    if text_len > MAX_HEADER {
        return Err(format!("its header claims {text_len} bytes; the limit is {MAX_HEADER}"));
    }
    let mut rest = input.take((text_start as u64 + text_len).saturating_sub(12));
    rest.read_to_end(&mut bytes).map_err(unreadable)?;
    if rest.limit() > 0 {
        return Err(TRUNCATED.into());
    }
    let text = String::from_utf8_lossy(&bytes[text_start..]);
    if text.matches(['{', '[', '(']).count() > 2 {
        return Err("it holds records; save a plain array of logits".into());
    }
    if text.contains("'|O'") {
        return Err("it holds pickled Python objects; save a plain array of logits".into());
    }
    let numbers = text.split(|c: char| !c.is_ascii_digit()).filter(|digits| !digits.is_empty());
    numbers
        .map(|digits| digits.parse::<i64>().ok())
        .try_fold(1, |size: i64, number| size.checked_mul(number?.max(1)))
        .ok_or("its shape claims more bytes than any file holds")?;
    Ok(bytes)
}

fn check_shape(shape: &[u64], needed: u64, held: u64) -> Result<(), String> {
    let fault = match *shape {
        [] => "is a single number; save a row of logits".into(),
        _ if needed == 0 => "is empty".into(),
        _ if held < needed => format!("needs {needed} bytes but it has {held}; it is truncated"),
        _ if held > needed => format!("needs {needed} bytes but it has {held}; save one array"),
        [.., (2..), 1] => "has one logit in a row; the last axis must be the vocabulary".into(),
        _ => return Ok(()),
    };
    Err(format!("its shape {shape:?} {fault}"))
}

#[derive(Clone, Copy)]
struct Element {
    class: TypeChar,
    size: usize,
    is_big_endian: bool,
}

impl Element {
    fn of(dtype: &DType) -> Result<Self, String> {
        if let DType::Plain(plain) = dtype
            && let (class @ TypeChar::Float, size @ (2 | 4 | 8))
            | (class @ (TypeChar::Int | TypeChar::Uint), size @ (1 | 2 | 4 | 8)) =
                (plain.type_char(), plain.size_field())
        {
            let is_big_endian = plain.endianness() == Endianness::Big;
            return Ok(Self { class, size: size as usize, is_big_endian });
        }
        Err(format!("its dtype is {}; convert it to float32, float16 or float64", dtype.descr()))
    }

    fn read(self, input: &mut impl Read) -> io::Result<f32> {
        let mut bytes = [0; 8];
        input.read_exact(&mut bytes[..self.size])?;
        if self.is_big_endian {
            bytes[..self.size].reverse();
        }
        let (bits, unused) = (u64::from_le_bytes(bytes), 64 - 8 * self.size);
        Ok(match (self.class, self.size) {
            (TypeChar::Float, 2) => f16::from_bits(bits as u16).to_f32(),
            (TypeChar::Float, 4) => f32::from_bits(bits as u32),
            (TypeChar::Float, _) => f64::from_bits(bits) as f32,
            (TypeChar::Int, _) => ((bits << unused).cast_signed() >> unused) as f32,
            _ => bits as f32,
        })
    }
}
