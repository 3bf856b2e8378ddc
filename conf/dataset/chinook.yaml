# Chinook, an invented music shop: 59 customers and their 412 invoices (two related tables)
path: chinook/Chinook_Sqlite.sqlite
download:
  url: https://raw.githubusercontent.com/lerocha/chinook-database/7f67772503d71ba90f19283c38e93923addb43fa/ChinookDatabase/DataSources/Chinook_Sqlite.sqlite
  sha256:
    Chinook_Sqlite.sqlite: 7651ba378ac2fcd0dfc3c66fb101f7a7eed3ba39a612ec642b96e20702061f15
root: Customer
tables:
  Customer:
    shape: [59, 13]
    columns:
      FirstName: text
      LastName: text
      Company: text
      Address: text
      City: text
      State: categorical
      Country: categorical
      PostalCode: id
      Phone: id
      Fax: id
      Email: id
      SupportRepId: categorical
    keys: [Country, State]
    sensitive: [SupportRepId]
    key_pairs:
      - [Country, State]
  Invoice:
    shape: [412, 9]
    columns:
      InvoiceDate: datetime
      BillingAddress: text
      BillingCity: text
      BillingState: categorical
      BillingCountry: categorical
      BillingPostalCode: id
      Total: numerical
    target: BillingCountry
    keys: [InvoiceDate, BillingCountry]
    sensitive: [Total]
    key_pairs:
      - [BillingCountry, BillingState]
credit: Luis Rocha, Chinook Database
licence: MIT
source: https://github.com/lerocha/chinook-database
