use crate::{paths, read, refusal};

#[test]
fn comments_and_tags_in_any_form() {
    for head in
        ["% a\n# b\n@DIMENSION 2\n@ClassLabel TRUE Up down\n@DATA\n", "@dimensions 2\n@data\n", ""]
    {
        let dataset = read("a.ts", &format!("{head}1,?,3:4,5,6:Up\r\n\n7,8:9,10:down\n"));
        assert_eq!(paths(&dataset), [vec![1., 4., 2., 5., 3., 6.], vec![7., 9., 8., 10.]]);
        assert_eq!(dataset.classes(), [("Up", 1), ("down", 1)]);
    }
}

#[test]
fn timestamps_are_numbers_or_dates() {
    let numbered =
        read("a.ts", "@timeStamps true\n@classLabel true a\n@data\n(0,-1.5),(1,2),(2,1.0e-3):a\n");
    assert_eq!(
        (numbered.paths.values(), numbered.paths.times()),
        (&[-1.5, 2.0, 0.001][..], Some(&[0., 1., 2.][..]))
    );
    let dated = read("a.ts", "@data\n(1970-01-01 06:00:00,-1.5),(1970-01-02 12:00:00,2):a\n");
    assert_eq!(
        (dated.paths.values(), dated.paths.times()),
        (&[-1.5, 2.0][..], Some(&[0.25, 1.5][..]))
    );
}

#[test]
fn without_labels_the_last_field_is_a_channel() {
    let dataset = read("a.ts", "@classLabel false\n@data\n1,2:3,4\n");
    assert_eq!((paths(&dataset), dataset.labels), (vec![vec![1., 3., 2., 4.]], None));
}

#[test]
fn errors_give_the_line_and_the_channel() {
    assert!(refusal("a.ts", "@data\n1,2:3,4\n1,2:3,x\n").starts_with("a.ts, line 3, column 2:"));
}
