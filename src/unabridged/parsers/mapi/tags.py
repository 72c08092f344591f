"""The ids of properties ([MS-OXPROPS]), and the code page that they imply."""

from unabridged.parsers.code_pages import codec_of

MESSAGE_CLASS = 0x001A
SUBJECT, NORMALIZED_SUBJECT, CONVERSATION_TOPIC = 0x0037, 0x0E1D, 0x0070
SUBMIT_TIME, DELIVERY_TIME = 0x0039, 0x0E06
TRANSPORT_HEADERS = 0x007D
AUTHOR_NAME, AUTHOR_ADDRESS, AUTHOR_SMTP = 0x0042, 0x0065, 0x5D02
SENDER_NAME, SENDER_ADDRESS, SENDER_SMTP = 0x0C1A, 0x0C1F, 0x5D01
DISPLAY_TO, DISPLAY_CC, DISPLAY_BCC = 0x0E04, 0x0E03, 0x0E02
BODY, RTF_COMPRESSED, HTML = 0x1000, 0x1009, 0x1013
RECIPIENT_TYPE, DISPLAY_NAME, ADDRESS, SMTP_ADDRESS = 0x0C15, 0x3001, 0x3003, 0x39FE
ATTACHED_DATA, FILENAME, LONG_FILENAME = 0x3701, 0x3704, 0x3707
PATHNAME, LONG_PATHNAME, MIME_TYPE, CONTENT_ID, CONTENT_LOCATION = 0x3708, 0x370D, 0x370E, 0x3712, 0x3713
MESSAGE_CODE_PAGE, INTERNET_CODE_PAGE, LOCALE = 0x3FFD, 0x3FDE, 0x3FF1
FIRST_NAMED = 0x8000
#: No property, but the date in a TNEF attribute, which has no time zone.
LOCAL_DATE = "attDateSent"

CODE_PAGE_HINTS = (MESSAGE_CODE_PAGE, INTERNET_CODE_PAGE, LOCALE)

# The Windows code page for the script of each Internet code page.
_WINDOWS_PAGES = {
    **{page: page for page in (874, 932, 936, 949, 950, *range(1250, 1259))},
    20866: 1251, 21866: 1251, 28595: 1251, 28592: 1250, 28594: 1257, 28596: 1256, 28597: 1253, 28598: 1255,
    38598: 1255, 28599: 1254, 50220: 932, 50221: 932, 50222: 932, 51932: 932, 51949: 949, 52936: 936, 54936: 936,
}  # fmt: skip
# By locale, or by its primary language in the low ten bits ([MS-LCID] 2.2).
_LOCALES = {
    874: (0x1E,), 932: (0x11,), 936: (0x804, 0x1004), 949: (0x12,), 950: (0x04,),
    1250: (0x05, 0x0E, 0x15, 0x18, 0x1A, 0x1B, 0x1C, 0x24), 1251: (0x02, 0x19, 0x22, 0x23, 0x2F, 0x3F, 0xC1A),
    1252: (0x03, 0x06, 0x07, 0x09, 0x0A, 0x0B, 0x0C, 0x0F, 0x10, 0x13, 0x14, 0x16, 0x1D), 1253: (0x08,),
    1254: (0x1F,), 1255: (0x0D,), 1256: (0x01, 0x20, 0x29), 1257: (0x25, 0x26, 0x27), 1258: (0x2A,),
}  # fmt: skip
_LOCALE_PAGES = {locale: page for page, locales in _LOCALES.items() for locale in locales}


def ansi_charset(message_page: int, internet_page: int, locale: int) -> str:
    """The character set of 8-bit strings, or nothing if the message gives no hint."""
    by_locale = _LOCALE_PAGES.get(locale) or _LOCALE_PAGES.get(locale & 0x3FF, 0)
    pages = (message_page, _WINDOWS_PAGES.get(internet_page, 0), by_locale)
    return next((codec for page in pages if page not in (0, 1200) and (codec := codec_of(page))), "")
