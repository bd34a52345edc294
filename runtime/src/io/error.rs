//! The conditions that end a statement, with gfortran's `IOSTAT` values.

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Clone, Debug, PartialEq)]
pub struct Error {
    pub status: i32,
    pub message: String,
}

#[derive(Clone, Copy)]
pub enum Code {
    End = -1,
    EndOfRecord = -2,
    System = 5000,
    OptionConflict = 5001,
    BadOption = 5002,
    MissingOption = 5003,
    BadUnit = 5005,
    Format = 5006,
    BadAction = 5007,
    PastEnd = 5008,
    BadMarker = 5009,
    BadValue = 5010,
    Overflow = 5011,
    DirectTooLong = 5015,
    ShortRecord = 5016,
    Corrupt = 5017,
}

impl Code {
    #[cold]
    pub fn error(self, message: impl Into<String>) -> Error {
        Error { status: self as i32, message: message.into() }
    }

    #[cold]
    pub fn fail<T>(self, message: impl Into<String>) -> Result<T> {
        Err(self.error(message))
    }
}

impl Error {
    pub fn end_of_file() -> Error {
        Code::End.error("End of file")
    }

    pub fn end_of_record() -> Error {
        Code::EndOfRecord.error("End of record")
    }

    pub fn is(&self, code: Code) -> bool {
        self.status == code as i32
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Error {
        crate::os::errno::note(&error);
        let text = error.to_string();
        let message = text.split(" (os error").next().unwrap_or_default().to_owned();
        Error { status: error.raw_os_error().unwrap_or(Code::System as i32), message }
    }
}
