//! Text files in the shapes in which their owners publish them.

use crate::{answers, paths, read, read_with, refusal, shape, with};
use serde_json::json;
use sigmoments_io::{Clock, ReadOptions, read_both, read_text};
use sigmoments_path::Cadence;

/// A header and a row for each of `count` numbers.
fn table(header: &str, count: usize, row: impl Fn(usize) -> String) -> String {
    (0..count).fold(format!("{header}\n"), |text, index| text + &row(index) + "\n")
}

/// A number with a fraction that differs from row to row.
fn wobble(index: usize) -> f64 {
    ((index * 37) % 11) as f64 / 8.0 + 0.125
}

#[test]
fn stacked_variables_become_channels() {
    for lag in [0.0, 0.5] {
        let text = table("id,time,kind,value", 24, |row| match (row / 8, row % 4, row % 8 < 4) {
            (id, time, true) => format!("{id},{time},pulse,{}", 70.0 + wobble(row)),
            (id, time, false) => format!("{id},{},temp,{}", time as f64 + lag, 36.0 + wobble(row)),
        });
        let (option, dataset) = answers("a.csv", &text, json!({})).remove(0);
        assert_eq!(option, "variable_column=kind");
        assert_eq!(dataset.paths.len(), 3);
        assert_eq!(dataset.channel_names.unwrap(), ["pulse", "temp"]);
    }
}

#[test]
fn a_second_table_is_not_joined_to_the_first() {
    let months = table(",Alpha,Beta", 6, |row| format!("20310{},{},0.5", row + 1, wobble(row)));
    let text = format!("Factors\n\n{months}\n Yearly\n,Alpha,Beta\n2031,4.5,1.5\n2032,2.5,3.5\n");
    let dataset = read_with("a.csv", &text, json!({"columns": ["Alpha"]}));
    assert_eq!(shape(&dataset), [1, 6, 1]);
    assert!(dataset.notes.iter().any(|note| note.contains("second table")), "{:?}", dataset.notes);
}

#[test]
fn a_far_row_of_nines_is_asked_about() {
    for mark in ["-99.99", "-999", "-9999", "9.96921e36"] {
        let text = table("date,ret", 8, |row| {
            let value = if row < 3 { mark.into() } else { wobble(row).to_string() };
            format!("2031-0{}-01,{value}", row + 1)
        });
        let answers = answers("a.csv", &text, json!({}));
        assert_eq!(answers[0].0, format!("missing={mark}"));
        assert_eq!([shape(&answers[0].1), shape(&answers[1].1)], [[1, 5, 1], [1, 8, 1]]);
    }
    assert_eq!(shape(&read("a.csv", "t,x\n0,-99\n1,-60\n2,40\n3,-80\n")), [1, 4, 1]);
}

#[test]
fn a_header_of_three_rows_names_the_channels() {
    let folder = tempfile::tempdir().unwrap();
    let file = |name: &str, names: &str, row: fn(usize) -> String| {
        let text = table(&format!("Price,{names}\nTicker,Q,Q\nDate,,"), 9, row);
        std::fs::write(folder.path().join(name), text).unwrap();
        folder.path().join(name)
    };
    let a = file("a.csv", "Close,Volume", |i| {
        format!("2031-03-0{},{},{}", i + 1, wobble(i), 900 + i * i % 7)
    });
    let b = file("b.csv", "Volume,Close", |i| {
        format!("2031-03-0{},{},{}", i + 1, 900 + i * i % 7, wobble(i))
    });
    let options = with(json!({"layout": "series"}));
    let [x, y] = read_both([&a, &b], &[options.clone(), options]).unwrap();
    assert_eq!(paths(&x), paths(&y));
    assert_eq!(x.channel_names.unwrap(), ["Close", "Volume"]);
}

#[test]
fn elapsed_days_are_the_time() {
    let text = table("Reaction,Days,Subject", 8, |row| {
        let day = [9, 0, 4, 2][row % 4];
        format!("{day}.5,{day},{}", 31 + row / 4)
    });
    assert_eq!(paths(&read("a.csv", &text)), [[0.5, 2.5, 4.5, 9.5]; 2]);
}

#[test]
fn a_trials_subjects_are_not_interleaved() {
    let text = table("STUDYID,USUBJID,VSSTRESN,VSDTC", 12, |row| {
        let id = row / 4;
        format!("T7,T7-0{id},{},2031-01-0{}T09:0{id}:00", wobble(row), row % 4 + 1)
    });
    assert_eq!(shape(&read("a.csv", &text)), [3, 4, 1]);
}

#[test]
fn times_are_read_however_they_are_spelt() {
    let hour = 1.0 / 24.0;
    let cases: [(&[&str], f64); 5] = [
        (&["20310301T000000Z", "20310301T010000Z", "20310301T020000Z"], hour),
        (&["0 days 23:00:00", "1 days 00:00:00", "1 days 01:00:00"], hour),
        (&["20:00", "40:00", "1:00:00", "1:20:00"], hour / 3.0),
        (&["2031-03-30 01:00+01:00", "2031-03-30 03:00+02:00", "2031-03-30 04:00+02:00"], hour),
        (&["2031-01-01 00:00:00.0000001", "2031-01-01 00:00:00.0000002"], hour / 3.6e10),
    ];
    for (times, step) in cases {
        let text = table("time,value", times.len(), |row| format!("{},{row}.5", times[row]));
        let dataset = read("a.csv", &text);
        let path = dataset.paths.path(0);
        for point in 0..times.len() {
            assert_eq!(path.values()[point], point as f64 + 0.5, "{text}");
            assert!((path.since_start(point) / step - point as f64).abs() < 1e-9, "{text}");
        }
    }
}

#[test]
fn six_digits_may_be_months() {
    let text =
        table(",ret", 24, |row| format!("{}{:02},{}", 1998 + row / 12, row % 12 + 1, wobble(row)));
    assert_eq!(read("a.csv", &text).paths.cadence(), Some(Cadence::Months(1)));
}

#[test]
fn a_channel_that_ends_is_missing_from_there_on() {
    let text = table("Date,A,B", 12, |row| {
        let second = if row < 4 { wobble(row + 1).to_string() } else { "N/A".into() };
        format!("2031-01-{:02},{},{second}", row + 1, wobble(row))
    });
    let dataset = read_with("a.csv", &text, json!({"layout": "series"}));
    assert_eq!(shape(&dataset), [1, 12, 2]);
    assert_eq!(dataset.paths.observed(0, 1), 0..4);
    assert!(
        dataset.notes.iter().any(|note| note.contains("B ends at row 4")),
        "{:?}",
        dataset.notes
    );
}

#[test]
fn gaps_in_a_single_column_stay_open() {
    let dataset = read("a.csv", "value\n1.5\n\"\"\n\"\"\n2.5\n3.5\n\"\"\n0.5\n");
    assert_eq!(dataset.paths.times().unwrap(), [0., 3., 4., 6.]);
    assert_eq!(dataset.paths.missing().unwrap().skipped, [0, 2, 0, 1]);
}

#[test]
fn a_quote_that_never_closes_is_an_error_where_it_opens() {
    let quote = |row| if row == 6 { "\"" } else { "" };
    let text =
        table("time,value,note", 12, |row| format!("{row},{},{}ok", wobble(row), quote(row)));
    let message = refusal("a.csv", &text);
    assert!(message.contains("line 8") && message.contains("quot"), "{message}");
}

#[test]
fn dates_are_local() {
    let text = table("time,value", 20, |row| {
        let offset = if row < 14 { 1 } else { 2 };
        format!("2031-03-{:02} 00:00:00+0{offset}:00,{}", row + 1, wobble(row))
    });
    let dataset = read("a.csv", &text);
    assert_eq!(dataset.split("2031-03-11", None).unwrap().map(|part| shape(&part)[1]), [10, 10]);
    assert_eq!(dataset.paths.cadence(), Some(Cadence::Days(1)));
}

#[test]
fn columns_of_wildly_different_sizes_are_asked_about() {
    let sizes = [0.25, 4000.0, 10.0, 80.0];
    let row = |row| sizes.map(|size| (size * (1.0 + wobble(row) / 16.0)).to_string()).join("  ");
    let shapes: Vec<_> =
        answers("a.dat", &table("", 24, row), json!({})).iter().map(|own| shape(&own.1)).collect();
    assert_eq!(shapes, [[1, 24, 4], [4, 24, 1], [24, 4, 1]]);
}

#[test]
fn several_columns_may_make_the_id() {
    let text = table("plant,unit,time,v", 24, |row| {
        format!("{},{},{},{}", ["N", "S"][row / 12], row / 4 % 3, row % 4, wobble(row))
    });
    assert_eq!(shape(&read_with("a.csv", &text, json!({"id_column": "plant,unit"}))), [6, 4, 1]);
}

#[test]
fn the_column_that_tells_paths_apart_is_suggested() {
    let text = table("weight,Time,Chick,Diet", 20, |row| {
        format!("{},{},{},{}", 40 + 9 * (row % 4) + row, 2 * (row % 4), row / 4, row / 12)
    });
    let (option, dataset) = answers("a.csv", &text, json!({})).remove(0);
    assert_eq!((option.as_str(), shape(&dataset)), ("id_column=Chick", [5, 4, 1]));
    assert_eq!(dataset.paths.records().attribute("diet").unwrap(), ["0", "0", "0", "1", "1"]);
}

#[test]
fn a_wide_trial_keeps_its_classes() {
    let text = table("rownames,drug,arm,score.pre,score.2m,score.4m", 12, |row| {
        let last = if row % 3 == 0 { String::new() } else { (row * 5 % 13).to_string() };
        let words = [["Yes", "No", "No"][row % 3], ["A", "B"][row % 2]].join(",");
        format!("{},{words},{},{},{last}", row + 1, 20 + row * 7 % 17, 7 + row * 3 % 11)
    });
    let dataset = read_with("a.csv", &text, json!({"label_column": "arm", "layout": "rows"}));
    assert_eq!(dataset.classes(), [("A", 6), ("B", 6)]);
}

#[test]
fn a_channel_that_one_path_lacks_is_named_with_a_remedy() {
    let text = table("id,day,bili,chol", 12, |row| {
        let chol = if row / 3 == 2 { String::new() } else { (200 + row * 7 % 50).to_string() };
        format!("p{},{},{},{chol}", row / 3, row % 3 * 180, wobble(row))
    });
    let message = refusal("a.csv", &text);
    assert!(message.contains("chol") && message.contains("p2"), "{message}");
    assert_eq!(shape(&answers("a.csv", &text, json!({}))[0].1), [4, 3, 1]);
}

#[test]
fn ignored_times_may_repeat() {
    let text = table("id,date,v", 18, |row| {
        format!("{},2031-01-0{},{}", row / 6, (row % 6).min(3) + 1, wobble(row))
    });
    assert_eq!(shape(&read_with("a.csv", &text, json!({"ignore_times": true}))), [3, 6, 1]);
    assert!(!answers("a.csv", &text, json!({})).is_empty());
}

#[test]
fn a_header_is_found_below_an_instruments_settings() {
    let settings = table("Program,2.1,,", 14, |row| format!("Setting {row},{row},,"));
    let text =
        settings + &table("Time,T,A1,A2", 6, |row| format!("0:{row}0:00,30,{},0.5", wobble(row)));
    for header_row in [None, Some(16)] {
        let options =
            json!({"columns": ["A1", "A2"], "layout": "columns", "header_row": header_row});
        assert_eq!(shape(&read_with("a.csv", &text, options)), [2, 6, 1]);
    }
}

#[test]
fn a_column_that_is_left_out_causes_no_error() {
    let text =
        table("", 10, |row| format!("1,Walking,{},{},9.5,0.{row};", 5000 + 50 * row, wobble(row)));
    let options = json!({"time_column": "3", "columns": ["4", "5"]});
    assert_eq!(shape(&read_with("a.txt", &text, options)), [1, 10, 2]);
}

#[test]
fn a_name_may_hold_commas() {
    let header = "\"Title: hut\"\n\"#\",\"Date Time, GMT+01:00\",\"Temp, C (S/N: 4)\",\"Stopped\"";
    let text =
        table(header, 7, |row| format!("{row},05/21/31 0{}:00:00 AM,{},", row + 1, wobble(row)));
    // The command line cuts its lists at commas.
    for columns in [json!(["Temp, C (S/N: 4)"]), json!(["Temp", " C (S/N: 4)"])] {
        let dataset = read_with("a.csv", &text, json!({"columns": columns}));
        assert_eq!(dataset.channel_names.unwrap(), ["Temp, C (S/N: 4)"]);
    }
}

#[test]
fn bytes_that_are_not_utf8_refuse_nothing_and_merge_no_ids() {
    let bytes = b"id,time,\xb0C\nR\xe9,0,1.5\nR\xe9,1,2\nR\xe8,0,3\nR\xe8,1,4.5\n";
    let dataset = read_text("a.csv", &bytes[..], &ReadOptions::default()).unwrap();
    assert_eq!(paths(&dataset), [[1.5, 2.0], [3.0, 4.5]]);
}

#[test]
fn two_unicode_forms_are_one_id() {
    let dataset = read("a.csv", "id,t,x\nRen\u{e9},0,1.5\nRene\u{301},1,2\nBo,0,3\nBo,1,4\n");
    assert_eq!(paths(&dataset), [[1.5, 2.0], [3.0, 4.0]]);
}

#[test]
fn rows_may_have_names_without_a_header_cell() {
    let text = table("\"id\"\t\"time\"\t\"value\"", 12, |row| {
        format!("\"{}\"\t{}\t{}\t{}", row + 1, row / 6, row % 6 * 2, wobble(row))
    });
    let dataset = read("a.tsv", &text);
    assert_eq!((shape(&dataset), dataset.clock), ([2, 6, 1], Clock::Numbers));
}

#[test]
fn a_very_long_header_is_read() {
    let names: Vec<String> = (0..4000).map(|step| format!("measurement_{step}")).collect();
    let row =
        |row| (0..4000).map(|step| wobble(row + step).to_string()).collect::<Vec<_>>().join(",");
    assert_eq!(shape(&read("a.csv", &table(&names.join(","), 3, row))), [3, 4000, 1]);
}

#[test]
fn other_formats_are_refused_with_what_to_save_them_as() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["a.tsf", "a.arff", "a.mat"] {
        std::fs::write(folder.path().join(name), "1,2,3\n4,5,6\n").unwrap();
        let error = sigmoments_io::read(folder.path().join(name), &ReadOptions::default());
        assert!(error.unwrap_err().problem.contains("not read"));
    }
}

#[test]
fn a_sample_keeps_its_subjects_and_what_is_constant_in_a_path() {
    let text = table("patient,trial,site,age,time,v", 24, |row| {
        let patient = row / 6;
        let site = ["east", "west"][patient % 2];
        format!("p{patient},{},{site},{},{},{}", row / 3 % 2, 40 + patient, row % 3, wobble(row))
    });
    let dataset = read("a.csv", &text);
    let records = dataset.paths.records();
    assert_eq!(shape(&dataset), [8, 3, 1]);
    assert_eq!(records.subjects.as_ref().unwrap()[..3], ["p0", "p0", "p1"]);
    assert_eq!(records.attribute("site").unwrap()[1..3], ["east", "west"]);
    assert_eq!(records.attribute("age").unwrap()[7], "43");
}

#[test]
fn a_large_file_reads_alike_whether_or_not_its_rows_are_plain() {
    let rows = 60_000;
    let row = |row: usize| format!("p{},{},{}", row % 700, row / 700, wobble(row));
    let plain = table("id,time,value", rows, row);
    let expected = read("a.csv", &plain.replace("p1,", "\"p1\","));
    assert_eq!(expected.paths.points(), rows);
    let middle = format!("\n{}\n", row(rows / 2));
    let interrupted = plain.replace(&middle, &format!("\n,,{middle}"));
    for text in [&plain, plain.trim_end(), &plain.replace('\n', "\r\n"), &interrupted] {
        let found = read("a.csv", text).paths;
        assert!(found == expected.paths && found.records() == expected.paths.records());
    }
    let message = refusal("a.csv", &(interrupted + "p1,900,oops\n"));
    assert!(message.contains(&format!("line {}", rows + 3)), "{message}");
}

#[test]
fn dashes_may_stand_for_units() {
    let text =
        table("date,a,b\n,-,-", 5, |row| format!("2031-01-0{},{},0.5", row + 1, wobble(row)));
    assert_eq!(shape(&read_with("a.csv", &text, json!({"layout": "series"}))), [1, 5, 2]);
}

#[test]
fn a_number_among_the_keys_of_a_wide_table_is_asked_about() {
    let text = table("subject,trial,condition,dose,t0,t1,t2", 12, |row| {
        let dose = if row < 4 { -999.0 } else { 0.5 + (row / 4) as f64 };
        let points = [0, 1, 2].map(|point| wobble(row + point).to_string()).join(",");
        format!("s{},{},{},{dose},{points}", row / 4, row % 2, ["a", "b"][row / 2 % 2])
    });
    let (option, dataset) = answers("a.csv", &text, json!({"missing": ["-999"]})).remove(0);
    assert_eq!((option.as_str(), shape(&dataset)), ("attribute_columns=dose", [12, 3, 1]));
    assert_eq!(dataset.paths.records().attribute("dose").unwrap()[3..5], ["", "1.5"]);
}
