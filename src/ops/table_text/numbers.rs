//! How floats are spelled. Both forms are Python's, which C's `strtod` and spreadsheets read too.

/// The fewest digits that read back as `value`, and always a point or an exponent: `2.0`, `1e-05`, `inf`, `nan`.
pub fn exact(value: f64) -> String {
    if !value.is_finite() {
        return value.to_string().to_lowercase();
    }
    let mut number = Scientific::parse(&format!("{value:e}"));
    // Where two spellings of 16 or 17 digits are equally near, Rust's shortest form takes the upper, not the even one.
    if number.digits.len() >= 16 {
        let nearest = format!("{value:.*e}", number.digits.len() - 1);
        if nearest.parse() == Ok(value) {
            number = Scientific::parse(&nearest);
        }
    }
    match number.exponent {
        -4..16 => number.plain(".0"),
        _ => number.with_exponent(),
    }
}

/// Six digits, as `%g` gives, except that millions to billions, such as volumes, are whole numbers.
pub fn brief(value: f64) -> String {
    if !value.is_finite() {
        return exact(value);
    }
    if (1e6..1e12).contains(&value.abs()) {
        return format!("{value:.0}");
    }
    let number = Scientific::parse(&format!("{value:.5e}"));
    match number.exponent {
        -4..6 => number.plain(""),
        _ => number.with_exponent(),
    }
}

/// A finite number, whose point follows the first of its digits.
struct Scientific {
    sign: &'static str,
    /// At least one, and no further zeros at the end.
    digits: String,
    exponent: i32,
}

impl Scientific {
    /// Reads what `{:e}` wrote.
    fn parse(text: &str) -> Self {
        let (mantissa, exponent) = text.split_once('e').unwrap_or((text, "0"));
        let mut digits: String = mantissa.chars().filter(char::is_ascii_digit).collect();
        digits.truncate(digits.trim_end_matches('0').len().max(1));
        Self { sign: if text.starts_with('-') { "-" } else { "" }, digits, exponent: exponent.parse().unwrap_or(0) }
    }

    /// With no exponent. A whole number ends in `whole_ending`.
    fn plain(&self, whole_ending: &str) -> String {
        let Self { sign, digits, exponent } = self;
        let Ok(before_point) = usize::try_from(*exponent).map(|exponent| exponent + 1) else {
            return format!("{sign}0.{}{digits}", "0".repeat(exponent.unsigned_abs() as usize - 1));
        };
        if digits.len() <= before_point {
            return format!("{sign}{digits:0<before_point$}{whole_ending}");
        }
        format!("{sign}{}.{}", &digits[..before_point], &digits[before_point..])
    }

    fn with_exponent(&self) -> String {
        let (first, rest) = self.digits.split_at(1);
        let point = if rest.is_empty() { "" } else { "." };
        format!("{}{first}{point}{rest}e{:+03}", self.sign, self.exponent)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn floats_are_spelled_as_python_does() {
        let cases = [
            (-0.0, "-0.0", "-0"),
            (1200.0, "1200.0", "1200"),
            (0.1 + 0.2, "0.30000000000000004", "0.3"),
            (0.0001, "0.0001", "0.0001"),
            (0.5f64.powi(25), "2.9802322387695312e-08", "2.98023e-08"),
            (999_999.7, "999999.7", "1e+06"),
            (1_234_567.8, "1234567.8", "1234568"),
            (1e16, "1e+16", "1e+16"),
            (f64::NEG_INFINITY, "-inf", "-inf"),
            (f64::NAN, "nan", "nan"),
        ];
        for (value, all_digits, six_digits) in cases {
            assert_eq!((exact(value).as_str(), brief(value).as_str()), (all_digits, six_digits));
        }
    }
}
