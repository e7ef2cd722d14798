"""One set of labels, whatever a redactor or a data set calls them."""

import re

_OTHER_NAMES = {
    "ACCOUNT_NUMBER": "US_BANK_NUMBER BANK_ACCOUNT BANK_ACCOUNT_NUMBER ACCOUNT CRYPTO",
    "AGE": "",
    "API_KEY": "",
    "BIC": "SWIFT SWIFT_CODE SWIFT_BIC",
    "CREDIT_CARD": "CARD CARD_NUMBER CREDIT_CARD_NUMBER CREDIT_DEBIT_CARD PAYMENT_CARD",
    "CVV": "CVC",
    "DATE": "DATE_TIME DATE_OF_BIRTH DOB NUMERIC_DATE",
    "EMAIL": "EMAIL_ADDRESS E_MAIL",
    "IBAN": "IBAN_CODE",
    "ID_NUM": "ID ID_NUMBER NATIONAL_ID MRN MEDICAL_RECORD_NUMBER MEDICAL_LICENSE PASSPORT "
    "SIN CA_SIN US_DRIVER_LICENSE US_ITIN US_PASSPORT UK_NHS UK_NINO DRIVERS_LICENCE "
    "CPF CNPJ NATIONAL_INSURANCE_NUMBER TAX_REFERENCE_NUMBER VEHICLE_LICENCE_PLATE",
    "IP_ADDRESS": "IP IPV4 IPV6",
    "LOCATION": "LOC GPE ADDRESS STREET_ADDRESS CITY COUNTRY",
    "MAC_ADDRESS": "",
    "MISC": "",
    "NRP": "NORP",
    "ORGANIZATION": "ORG ORGANISATION",
    "PASSWORD": "CREDENTIAL",
    "PERSON": "PER NAME FIRST_NAME LAST_NAME",
    "PHONE": "PHONE_NUMBER TELEPHONE",
    "PIN": "",
    "POSTAL_CODE": "POSTALCODE POSTCODE ZIP ZIP_CODE ZIPCODE CEP",
    "SSN": "US_SSN SOCIAL_SECURITY_NUMBER",
    "TITLE": "",
    "URL": "DOMAIN_NAME",
    "USERNAME": "TWITTER SKYPE",
}

LABELS = frozenset(_OTHER_NAMES)

_COMMON = {name: label for label, names in _OTHER_NAMES.items() for name in names.split()}
_POSITION_TAG = re.compile(r"^[BILUES]-(?!MAIL$)")


def common_label(name: str) -> str:
    """The set's label for a name. Any other name stays itself, in capitals."""
    key = re.sub(r"[\s-]+", "_", _POSITION_TAG.sub("", name.strip().upper()))
    return _COMMON.get(key, key)
