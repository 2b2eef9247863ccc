//! The report for graders and CI services: JUnit XML, with one suite for each file.

use std::io;
use std::time::Duration;

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

use super::case::{Case, Verdict};

type Xml = Writer<Vec<u8>>;

pub fn report(cases: &[Case]) -> Vec<u8> {
    let mut xml = Writer::new_with_indent(Vec::new(), ' ', 2);
    write_all(&mut xml, cases).expect("writing to memory cannot fail");
    let mut bytes = xml.into_inner();
    bytes.push(b'\n');
    bytes
}

fn write_all(xml: &mut Xml, cases: &[Case]) -> io::Result<()> {
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    write_group(xml, "testsuites", "tgc test", cases, |xml| {
        let mut suites = cases.chunk_by(|one, other| one.file == other.file);
        suites.try_for_each(|suite| {
            write_group(xml, "testsuite", &suite[0].file, suite, |xml| {
                suite.iter().try_for_each(|case| write_case(xml, case))
            })
        })
    })
}

fn write_group(
    xml: &mut Xml,
    tag: &str,
    name: &str,
    cases: &[Case],
    content: impl FnOnce(&mut Xml) -> io::Result<()>,
) -> io::Result<()> {
    let with = |verdict| cases.iter().filter(|it| it.verdict == verdict).count();
    xml.create_element(tag)
        .with_attribute(("name", name))
        .with_attribute(("tests", &*cases.len().to_string()))
        .with_attribute(("failures", &*with(Verdict::Failed).to_string()))
        .with_attribute(("errors", &*with(Verdict::Interrupted).to_string()))
        .with_attribute(("time", &*seconds(cases.iter().map(|it| it.time).sum())))
        .write_inner_content(content)?;
    Ok(())
}

fn write_case(xml: &mut Xml, case: &Case) -> io::Result<()> {
    let problem = match (case.verdict, &case.cause) {
        (Verdict::Passed, _) => None,
        (Verdict::Failed, Some((code, message))) => Some(("failure", &**code, &**message)),
        (Verdict::Failed, None) => Some(("failure", "unfinished", "the test did not finish")),
        (Verdict::Interrupted, _) => Some(("error", "interrupted", "the run was stopped")),
    };
    let element = (xml.create_element("testcase"))
        .with_attribute(("classname", &*case.file))
        .with_attribute(("name", &*case.name))
        .with_attribute(("time", &*seconds(case.time)));
    if problem.is_none() && case.output.is_empty() {
        return element.write_empty().map(drop);
    }
    element.write_inner_content(|xml| {
        if let Some((tag, kind, message)) = problem {
            xml.create_element(tag)
                .with_attributes([("type", kind), ("message", message)])
                .write_text_content(BytesText::new(&case.details))?;
        }
        if !case.output.is_empty() {
            xml.create_element("system-out")
                .write_text_content(BytesText::new(&case.output))?;
        }
        Ok(())
    })?;
    Ok(())
}

fn seconds(time: Duration) -> String {
    format!("{:.3}", time.as_secs_f64())
}
