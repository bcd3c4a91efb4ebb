//! The formats of strings, as patterns. Each allows the usual forms, and nothing that its standard
//! or a common validator refuses.

use alloc::format;
use alloc::string::String;

/// Years start at 0001, since many parsers have no year zero.
const DATE: &str = concat!(
    r"(?!0000)(\d{4}-((0[13578]|1[02])-(0[1-9]|[12]\d|3[01])|(0[469]|11)-(0[1-9]|[12]\d|30)",
    r"|02-(0[1-9]|1\d|2[0-8]))|(\d\d(0[48]|[2468][048]|[13579][26])|([02468][048]|[13579][26])00)-02-29)",
);
const TIME: &str = r"([01]\d|2[0-3]):[0-5]\d:[0-5]\d(\.\d{1,9})?(Z|[+-]([01]\d|2[0-3]):[0-5]\d)";
const DURATION_TIME: &str = r"T(\d+H(\d+M(\d+S)?)?|\d+M(\d+S)?|\d+S)";
const OCTET: &str = r"(25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)";
const HEX: &str = "[0-9a-fA-F]";
const LABEL: &str = "[a-zA-Z0-9]+(-[a-zA-Z0-9]+)*";
const POINTER: &str = "(/([^~/]|~[01])*)*";
/// A label's limit, which is far cheaper to hold the whole name to.
const LONGEST_HOST: u32 = 63;

/// A pattern for the whole text, and the most characters that it may have.
pub fn pattern(name: &str) -> Option<(String, Option<u32>)> {
    let pattern = match name {
        "date" => DATE.into(),
        "time" => TIME.into(),
        "date-time" => format!("{DATE}T{TIME}"),
        "duration" => format!(
            r"P((\d+D|\d+M(\d+D)?|\d+Y(\d+M(\d+D)?)?)({DURATION_TIME})?|{DURATION_TIME}|\d+W)"
        ),
        "email" | "idn-email" => {
            format!(r"[\w%+'-]+(\.[\w%+'-]+)*@({LABEL}\.)+[a-zA-Z]{{2,}}")
        }
        "hostname" | "idn-hostname" => {
            return Some((format!(r"({LABEL}\.)*(?=[a-zA-Z]){LABEL}"), Some(LONGEST_HOST)));
        }
        "ipv4" => ipv4(),
        "ipv6" => ipv6(),
        "uuid" => format!("{HEX}{{8}}(-{HEX}{{4}}){{3}}-{HEX}{{12}}"),
        // Pydantic's names.
        "uuid1" | "uuid3" | "uuid4" | "uuid5" | "uuid6" | "uuid7" | "uuid8" => {
            let version = &name["uuid".len()..];
            format!("{HEX}{{8}}-{HEX}{{4}}-{version}{HEX}{{3}}-[89abAB]{HEX}{{3}}-{HEX}{{12}}")
        }
        "ipvanyaddress" => format!("{}|{}", ipv4(), ipv6()),
        "uri" | "iri" | "url" => uri(false),
        "uri-reference" | "iri-reference" => uri(true),
        "uri-template" => {
            let variable = r"\w+(\.\w+)*(\*|:[1-9]\d{0,2})?";
            format!(
                r"([\w!#$&()*+,./:;=?@~\[\]-]|%{HEX}{{2}}|\{{[+#./;?&]?{variable}(,{variable})*\}})*"
            )
        }
        "json-pointer" => POINTER.into(),
        "relative-json-pointer" => format!(r"(0|[1-9]\d?)(#|{POINTER})"),
        "regex" => {
            let atom = r"([\w ,:;<=>@#%&!~/'.-]|\\[dDsSwW.\\/+*?()\[\]{}|^$]|\[\^?(a-z|A-Z|0-9|a-f|A-F|\\[dsw.]|[\w .,:@/+])+-?\])";
            let count = r"([*+?]\??|\{\d\d?,?\})?";
            format!(r"([$^|]|{atom}{count}|\((\?:)?(\||{atom}{count})*\){count})*")
        }
        "byte" | "base64" => {
            let digit = "[A-Za-z0-9+/]";
            format!("({digit}{{4}})*({digit}[AQgw]==|{digit}{{2}}[AEIMQUYcgkosw048]=)?")
        }
        _ => return None,
    };
    Some((pattern, None))
}

/// OpenAPI's formats of integers, by their least and greatest value.
pub fn integer_range(name: &str) -> Option<[&'static str; 2]> {
    match name {
        "int32" => Some(["-2147483648", "2147483647"]),
        "int64" => Some(["-9223372036854775808", "9223372036854775807"]),
        _ => None,
    }
}

/// OpenAPI's formats that every value of their type has.
pub fn is_only_a_hint(name: &str) -> bool {
    matches!(name, "float" | "double" | "password" | "binary")
}

fn ipv4() -> String {
    format!(r"({OCTET}\.){{3}}{OCTET}")
}

fn ipv6() -> String {
    let group = format!("{HEX}{{1,4}}");
    let mut pattern = format!("({group}:){{7}}{group}|({group}(:{group}){{0,6}})?::");
    for after in 1..=7 {
        let before = match after {
            7 => String::new(),
            _ => format!("({group}(:{group}){{0,{}}})?", 6 - after),
        };
        pattern += &format!("|{before}:(:{group}){{{after}}}");
    }
    pattern
}

/// RFC 3986, without addresses in brackets.
fn uri(may_be_relative: bool) -> String {
    let of = |more: &str| format!(r"([\w.~!$&'()*+,;={more}-]|%{HEX}{{2}})");
    let (segment, query) = (of(":@"), of(":@/?"));
    let authority = format!(r"//({}*@)?{}*(:\d{{1,5}})?", of(":"), of(""));
    let path = format!("(/{segment}*)*");
    let rooted = format!("{authority}{path}|/({segment}+{path})?");
    let mut start = format!("[a-zA-Z][a-zA-Z0-9+.-]*:({rooted}|{segment}+{path})");
    if may_be_relative {
        start += &format!("|{rooted}|{}+{path}|", of("@"));
    }
    format!(r"({start})(\?{query}*)?(#{query}*)?")
}
