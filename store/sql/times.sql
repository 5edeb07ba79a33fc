-- Dates as people spell them. Each is rewritten to ISO 8601, which DuckDB then checks and parses.

-- A macro repeats its argument at every use. Passing it through a one-item list evaluates it once.
create macro month_number(name) as nullif(
    list_position(['jan','feb','mar','apr','may','jun','jul','aug','sep','oct','nov','dec'], name[:3]), 0);

create macro full_year(digits) as
    case when length(digits) = 4 then digits when digits < '69' then '20' || digits else '19' || digits end;

-- DuckDB knows zone names, but reads the North American summer abbreviations wrongly or not at all.
create macro zone_suffix(zone) as case
    when zone in ('', 'z', 'ut', 'utc', 'gmt') then '+00'
    when zone = 'edt' then '-04' when zone in ('est', 'cdt') then '-05'
    when zone in ('cst', 'mdt') then '-06' when zone in ('mst', 'pdt') then '-07' when zone = 'pst' then '-08'
    when zone = 'cet' then '+01' when zone in ('cest', 'eet') then '+02' when zone = 'eest' then '+03'
    when contains(zone, '/') then ' ' || zone end;

create macro zone_as_offset(text) as list_transform([regexp_extract(text, '^(.*\d *(?:[AP]M )?)([A-Z]{1,4})\b(.*)$',
        ['before', 'zone', 'after'])],
    lambda z: z.before || zone_suffix(lower(z.zone)) || z.after)[1];

create macro iso_clock(text) as case when text = '' then '' else list_transform(
    [regexp_extract(text,
        '^(?:[ t,:_-]|at)*(\d{1,2})(?::?(\d\d))?(?::?(\d\d)(?:[.,](\d+))?)? *(?:([ap])\.?m\b\.?)? *'
        || '([a-z]{0,4}|etc/gmt[+-]\d\d?|[a-z]+/[a-z_/]+(?:-[a-z]+)*) *([+-]\d\d?)?:?(\d\d)? *(?:\(.*\)|\[.*\]|[a-z]{3,4})?$',
        ['hour', 'minute', 'second', 'fraction', 'half', 'zone', 'offset_hours', 'offset_minutes'])],
    lambda c: case when c.hour <> '' and (c.minute <> '' or c.half <> '' or text like 't__') then
        ' ' || case when c.half = '' then c.hour
                    when c.hour::int <= 12 then (c.hour::int % 12 + if(c.half = 'p', 12, 0))::varchar end
        || ':' || lpad(c.minute, 2, '0') || ':' || lpad(c.second, 2, '0') || '.' || rpad(c.fraction, 6, '0')
        || case when c.offset_hours = '' then zone_suffix(c.zone)
                else c.offset_hours[:1] || lpad(c.offset_hours[2:], 2, '0') || ':' || lpad(c.offset_minutes, 2, '0') end
    end)[1] end;

-- Other orders and marks, brought to date and then clock.
create macro tidy_date(text) as replace(replace(lower(trim(text)), chr(8239), ' '), chr(160), ' ')
    .regexp_replace('^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? +', '')
    -- The year after the clock, as date and git write it: Jan 26 19:14:42 2019 -0700.
    .regexp_replace('^([a-z]+ +\d{1,2}) +(\d{1,2}:.*?) +(\d{4})( +[-+a-z].*)?$', '\1 \3 \2\4')
    .regexp_replace('^(\d{4})(\d\d)(\d\d)t', '\1-\2-\3t')
    -- Oracle's 10.15.00, and a zone in brackets with no offset before it.
    .regexp_replace('^(\S+) (\d\d?)\.(\d\d)\.(\d\d)', '\1 \2:\3:\4')
    .regexp_replace('(t[\d:.]+)\[(.*)\]$', '\1 \2')
    -- A month is its first day: 2020-01, 2020m1, Jan 2020, 2020 Jan, 2020 Jan-Feb.
    .regexp_replace('^(\d{4})[-/m](\d\d?)$', '\1-\2-01')
    .regexp_replace('^([a-z]+)[-./ ]+(\d{4})$', '1 \1 \2')
    .regexp_replace('^(\d{4})[- ]([a-z]{3,})(?:-[a-z]+)?$', '1 \2 \1');

-- The three parts of a date in the order written, and the rest.
create macro date_parts(text) as regexp_extract(tidy_date(text),
    '^(\d{4}|\d{1,2}|[a-z]+)(?:st|nd|rd|th)?[-./ ]*(\d{1,2}|[a-z]+)(?:st|nd|rd|th)?([-./, ]*)(\d{4}|\d{1,2})(\D.*|)$',
    ['a', 'b', 'gap', 'c', 'clock']);

create macro iso_date(p, day_first) as case
    when length(p.a) = 4 and p.a < 'a' then p.a || '-' || if(p.b < 'a', p.b, month_number(p.b)::varchar) || '-' || p.c
    when length(p.c) not in (2, 4) then null
    when p.a >= 'a' then full_year(p.c) || '-' || month_number(p.a) || '-' || p.b
    when p.b >= 'a' then full_year(p.c) || '-' || month_number(p.b) || '-' || p.a
    when p.gap = '' then null
    when day_first then full_year(p.c) || '-' || p.b || '-' || p.a
    else full_year(p.c) || '-' || p.a || '-' || p.b end;

-- 2020Q1, Q1 2020, 2020-W05, 2020-W05-3, and the day of the year in 2020-031.
create macro is_period(text) as regexp_matches(
    text, '^(?:\d{4}(?:[- ]?q\d$|-?w\d\d$|(?:-?w\d\d-?\d|-\d{3})(?:$|[ t]))|q\d[- ]\d{4}$)', 'i');

-- strptime takes week 53 of a year with 52 for the next year's first.
create macro week_date(text) as list_transform(
    [regexp_extract(text, '^(\d{4})-?w(\d\d)-?(\d?)(.*)$', ['year', 'week', 'day', 'clock'])],
    lambda w: list_transform([try_strptime(w.year || w.week || lpad(w.day, 1, '1'), '%G%V%u')::date],
        lambda day: case when isoyear(day) = w.year::int
            then try_cast(day::varchar || iso_clock(w.clock) as timestamptz) end)[1])[1];

create macro period_start(text) as case
    when regexp_matches(text, 'q[1-4]') then make_timestamptz(
        regexp_extract(text, '\d{4}')::int, 3 * regexp_extract(text, 'q(\d)', 1)::int - 2, 1, 0, 0, 0)
    when contains(text, 'w') then week_date(text)
    else try_cast(try_strptime(text[:8], '%Y-%j')::date::varchar || iso_clock(text[9:]) as timestamptz) end;

create macro any_date(text, day_first) as case
    when is_period(trim(text)) then period_start(lower(trim(text)))
    else list_transform([date_parts(text)],
        lambda p: try_cast(iso_date(p, day_first) || iso_clock(p.clock) as timestamptz))[1] end;

-- For a time that is spread over several columns.
create macro two_digits(text) as case when length(text) = 1 then '0' || text else text end;

create macro packed_clock(digits) as case when length(digits) > 6 then digits
    else regexp_replace(lpad(digits, 6, '0'), '(..)(..)(..)', '\1:\2:\3') end;
