use crate::{paths, read, refusal};
use sigmoments_io::{Clock, DateOrder, Layout, ReadOptions, read_text};

/// The same two paths in each layout, and a series of both as channels.
const LAYOUTS: [(Layout, &str); 4] = [
    (Layout::Rows, "id,t0,t1,t2\nÅse,1.5,2.25,1003\nBéa,-4,5.5,6\n"),
    (Layout::Columns, "date,Åse,Béa\n2024-01-12,1.5,-4\n2024-01-13,2.25,5.5\n2024-02-01,1003,6\n"),
    (
        Layout::Long,
        "id,date,value\nÅse,2024-01-12,1.5\nÅse,2024-01-13,2.25\nÅse,2024-02-01,1003\nBéa,2024-01-12,-4\nBéa,2024-01-13,5.5\nBéa,2024-02-01,6\n",
    ),
    (Layout::Series, "date,Åse,Béa\n2024-01-12,1.5,-4\n2024-01-13,2.25,5.5\n2024-02-01,1003,6\n"),
];

fn respelled(text: &str) -> Vec<String> {
    let dates = |[a, b, c]: [&str; 3]| {
        text.replace("2024-01-12", a).replace("2024-01-13", b).replace("2024-02-01", c)
    };
    vec![
        text.replace(',', ";").replace('.', ","),
        text.replace(',', ";").replace('.', ",").replace("1003", "1.003,00"),
        text.replace("1003", "\"$1,003.00\"").replace("-4", "−4"),
        text.replace(',', "\t"),
        text.replace(',', "   "),
        text.replace(',', " , "),
        format!("\u{feff}{}", text.replace('\n', "\r\n")),
        text.replace('\n', "\r"),
        text.replace('\n', ",,\n,,,\n\n"),
        format!("Prices, 2024\n\nExported 2024-03-01\n{text}\nSource: ourselves\n"),
        text.to_uppercase(),
        dates(["1/12/2024", "1/13/2024", "2/1/2024"]),
        dates(["12/01/24", "13/01/24", "01/02/24"]),
        dates(["12.01.2024", "13.01.2024", "01.02.2024"]),
        dates(["12-Jan-2024", "13-Jan-2024", "1-Feb-2024"]),
        dates(["\"January 12, 2024\"", "\"Sat, Jan 13th 2024\"", "1 February 2024"]),
        dates(["20240112", "20240113", "20240201"]),
        dates(["2024-01-12T00:00:00Z", "2024/01/13 12:00 AM", "2024-02-01 01:00+01:00"]),
    ]
}

#[test]
fn every_layout_survives_being_saved_differently() {
    for (layout, text) in LAYOUTS {
        let options = ReadOptions { layout: Some(layout), ..ReadOptions::default() };
        let read = |text: &str| {
            read_text("a.csv", text.as_bytes(), &options)
                .unwrap_or_else(|error| panic!("{error}\n{text}"))
        };
        let clean = read(text);
        let expected = if layout == Layout::Series {
            vec![vec![1.5, -4., 2.25, 5.5, 1003., 6.]]
        } else {
            vec![vec![1.5, 2.25, 1003.], vec![-4., 5.5, 6.]]
        };
        assert_eq!(paths(&clean), expected);
        for variant in respelled(text) {
            let found = read(&variant);
            assert_eq!(paths(&found), expected, "{variant}");
            assert_eq!(found.paths.times(), clean.paths.times(), "{variant}");
        }
    }
}

#[test]
fn keys_in_front_are_never_data() {
    let tables = [
        "YEAR,JAN,FEB,MAR\n1950,1.5,2,3\n1951,4,5,6.5\n",
        ",0,1,2\n0,1.5,2,3\n1,4,5,6.5\n",
        "Unnamed: 0,id,a,b,c\n0,17,1.5,2,3\n1,4,4,5,6.5\n",
        "Class,t1,t2,t3\n1,1.5,2,3\n1,4,5,6.5\n",
        "country,2001,2002,2003\nChad,1.5,2,3\nPeru,4,5,6.5\n",
        "1.5,2,3\n4,5,6.5\n",
        "id,2022,2021,2020\nA,3,2,1.5\nB,6.5,5,4\n",
        "0,1,2,label\n1.5,2,3,a\n4,5,6.5,b\n",
        "id,t,x,__index_level_0__\na,0,1.5,0\na,1,2,1\na,2,3,3\nb,0,4,4\nb,1,5,7\nb,2,6.5,8\n",
        "# id t x\n1 0 1.5\n1 1 2\n1 2 3\n2 0 4\n2 1 5\n2 2 6.5\n",
        "# my paths\n1.5 2 3\n4 5 6.5\n",
        "id,t1,t10,t2\na,1.5,3,2\nb,4,6.5,5\n",
        "id,t,x\n,(s),(kg)\na,0,1.5\na,1,2\na,2,3\nb,0,4\nb,1,5\nb,2,6.5\n",
        "Versuch,Zeit,Wert\n1,0,1.5\n1,1,2\n1,2,3\n2,0,4\n2,1,5\n2,2,6.5\n",
        "1,0,1.5\n1,1,2\n1,2,3\n2,0,4\n2,1,5\n2,2,6.5\n",
    ];
    for text in tables {
        assert_eq!(paths(&read("a.csv", text)), [[1.5, 2., 3.], [4., 5., 6.5]], "{text}");
    }
    assert!(
        refusal("a.csv", "kind,u,v\n7,0.5,1.5\n3,0.25,1\n9,2.5,1\n3,1.5,2\n")
            .contains("--label-column")
    );
}

#[test]
fn names_that_look_like_keys_may_be_data_or_finer_times() {
    assert_eq!(
        paths(&read("a.csv", "date,index\n2020-01-01,100.5\n2020-01-02,101.5\n")),
        [[100.5, 101.5]]
    );
    assert_eq!(paths(&read("a.csv", "date,T\n2020-01-01,15\n2020-01-02,12\n")), [[15., 12.]]);
    assert_eq!(
        read("a.csv", "date,hour,x\n2020-01-01,6,1\n2020-01-01,18,2\n").paths.path(0).duration(),
        0.5
    );
    assert_eq!(
        read("a.csv", "mouse,0,7,28\nA,1.5,2.5,3.5\nB,4.5,5.5,6.5\n").paths.times(),
        Some(&[0., 7., 28., 0., 7., 28.][..])
    );
    assert_eq!(read("a.csv", "0,NaN,2\n").paths.times(), Some(&[0., 2.][..]));
}

#[test]
fn tables_that_would_be_misread_are_refused() {
    assert!(
        refusal("a.csv", "time,x\n23:58,1\n23:59,2\n00:00,3\n00:01,4\n").contains("start over")
    );
    assert!(
        refusal("a.csv", "id,t0,t1,t2,age\n1,5.5,6.5,7.5,40\n2,7.5,8.5,1.5,50\n")
            .contains("--attribute-columns age")
    );
    assert!(
        refusal("a.csv", "id,time,variable,value\n1,0,a,1\n1,0,b,10\n1,1,a,2\n1,1,b,30\n")
            .contains("each variable")
    );
}

#[test]
fn ucr_rows_begin_with_their_label() {
    for (name, text) in [
        ("a.tsv", "2\t0.5\t1.5\n-1\t2\t3\n"),
        (
            "a.txt",
            "  2.0000000e+00   5.0000000e-01   1.5000000e+00\n -1.0000000e+00   2.0000000e+00   3.0000000e+00\n",
        ),
    ] {
        let dataset = read(name, text);
        assert_eq!(paths(&dataset.class("2").unwrap()), [[0.5, 1.5]]);
        assert_eq!(dataset.classes(), [("2", 1), ("-1", 1)]);
    }
    assert_eq!(paths(&read("a.tsv", "0\t0.5\t1.5\n0\t2\t3\n")), [[0., 0.5, 1.5], [0., 2., 3.]]);
}

#[test]
fn rows_are_sorted_within_each_path() {
    let dataset = read("a.csv", "id,time,x,group\nb,2,6,ill\na,5,2,well\nb,1,5,ill\na,3,1,well\n");
    assert_eq!(
        (paths(&dataset), dataset.paths.times()),
        (vec![vec![5., 6.], vec![1., 2.]], Some(&[1., 2., 3., 5.][..]))
    );
    assert_eq!(paths(&dataset.class("Well").unwrap()), [[1., 2.]]);
}

#[test]
fn two_files_are_matched_by_name_and_clock() {
    let mut x = read("x.csv", "id,date,a,b\n1,2024-01-01,1,2\n1,2024-01-05,3,4\n");
    let mut y = read("y.csv", "id,step,B,A\n1,0,2,1\n1,1,4,3\n");
    x.align(&mut y).unwrap();
    assert_eq!((&x.paths, x.clock), (&y.paths, Clock::Steps));
    assert!(
        x.align(&mut read("z.csv", "id,t,a,c\n1,0,1,2\n1,1,3,4\n"))
            .unwrap_err()
            .to_string()
            .contains("`columns = a`")
    );
}

#[test]
fn what_is_ambiguous_names_the_flag() {
    assert!(refusal("a.csv", LAYOUTS[1].1).contains("--layout columns"));
    assert!(refusal("a.csv", "date;x\n2024-01-01;1.234\n2024-01-02;987\n").contains("--decimal"));
    assert!(refusal("a.csv", "10,25\n11,5\n").contains("--decimal"));
    let text = "date,x\n01/02/2024,1\n02/01/2024,2\n";
    assert!(refusal("a.csv", text).contains("--dates"));
    let options = ReadOptions { dates: Some(DateOrder::DayFirst), ..ReadOptions::default() };
    assert_eq!(paths(&read_text("a.csv", text.as_bytes(), &options).unwrap()), [[2., 1.]]);
}

#[test]
fn errors_give_file_line_and_column() {
    for ending in ["\n", "\r\n"] {
        for (row, start) in [
            ("2,1.x", "a.csv, line 5, column 2 (x):"),
            ("2,inf", "a.csv, line 5, column 2 (x):"),
            ("1,7", "a.csv, line 5, column 1 (t):"),
            ("2,1,5", "a.csv, line 5, column 3:"),
        ] {
            for tail in ["", "\n", "\n3,4\n"] {
                let message = refusal(
                    "a.csv",
                    &format!("t,x\n0,1.5\n\n1,2\n{row}{tail}").replace('\n', ending),
                );
                assert!(message.starts_with(start), "{message}");
            }
        }
    }
    assert!(refusal("a.csv", "#DIV/0!,1.5,2\n3.5,4,5\n1.5,2,3\n").contains("line 1"));
    assert!(refusal("a.csv", "id,t,x\nAnn,0,1\nann,1,2\nAnn,2,3\n").contains("line 3"));
    assert!(refusal("a.csv", "name,t0,t1\na,1,2\nb,3,4\nTotal,4,6\n").contains("line 4"));
}

#[test]
fn a_series_splits_at_a_date_or_a_row() {
    let series =
        read("a.csv", "Date,Time,x\n2024-01-01,09:00,1\n2024-01-01,21:00,2\n2024-01-03,09:00,3\n");
    assert_eq!(series.paths.path(0).duration(), 2.0);
    for at in ["2024-01-02", "3"] {
        assert_eq!(series.split(at, None).unwrap().map(|part| part.paths.points()), [2, 1]);
    }
    assert!(series.split("2030-01-01", None).is_err());
}
