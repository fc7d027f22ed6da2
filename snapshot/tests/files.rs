//! Snapshot files: shared content, limits, and writing.

use std::fs;
use std::path::{Path, PathBuf};

use detsim_fixmath::Rng;
use detsim_snapshot::{FileInfo, MAX_FILE_BYTES, MAX_FILE_VALUES, SharedContent, State, Value, diff, write_atomically};

#[derive(Clone, Debug, PartialEq, State)]
struct Level {
    rooms: Vec<Vec<u32>>,
    story: String,
    event: Option<(u8, bool)>,
}

fn level() -> Level {
    let mut rng = Rng::new(1);
    let rooms = (0..50).map(|_| (0..100).map(|_| rng.next_u64() as u32).collect()).collect();
    Level { rooms, story: "Ä story. ".repeat(200), event: None }
}

fn played() -> Level {
    let mut level = Level { event: Some((3, true)), ..level() };
    level.rooms.swap(0, 9);
    level.rooms[4][5] = 0;
    level
}

fn with_digest(body: &[u8]) -> Vec<u8> {
    [body, blake3::hash(body).as_bytes()].concat()
}

/// A file of these tables and tokens, which refers to no shared content.
fn forged(document: &[u8]) -> Vec<u8> {
    with_digest(&[&0u8.to_bytes()[..16], &[0], document].concat())
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(outcome: Result<T, detsim_snapshot::LoadError>, cause: &str) {
    let message = outcome.unwrap_err().to_string();
    assert!(message.contains(cause), "{message}");
}

#[test]
fn a_file_leaves_out_shared_content_wherever_it_has_moved() {
    let content = SharedContent::new(&level());
    let (file, whole) = (content.write(&played()), played().to_bytes());
    assert!(file.len() * 20 < whole.len(), "{} of {} bytes", file.len(), whole.len());
    assert_eq!(
        FileInfo::read(&file).unwrap().shared_content,
        Some(FileInfo::read(&level().to_bytes()).unwrap().digest)
    );

    let from_file = SharedContent::from_bytes(&level().to_bytes()).unwrap();
    assert_eq!(from_file.write(&played()), file);
    assert_eq!((from_file.read(&file), from_file.read(&whole)), (Ok(played()), Ok(played())));
    assert_eq!(content.read(&content.write(&level())), Ok(level()));
    assert_eq!(content.read(&content.write(&(1u8, played()))), Ok((1u8, played())));
}

#[test]
fn missing_or_other_content_is_named_and_a_tool_can_do_without() {
    let content = SharedContent::new(&level());
    let (file, digest) = (content.write(&played()), blake3::Hash::from_bytes(content.digest()).to_hex());
    assert_refused(
        Level::from_bytes(&file),
        &format!("shared content {}, and cannot be read without it", &digest[..16]),
    );
    assert_refused(SharedContent::from_bytes(&file), "cannot be read without it");
    let lacks_the_story = SharedContent::new(&Level { story: String::new(), ..level() });
    assert_refused(lacks_the_story.read::<Level>(&file), &format!("{}, not to", &digest[..16]));
    assert_eq!(SharedContent::new(&(level(), "a new field".to_string())).read(&file), Ok(played()));

    let other = content.write(&Level { event: Some((4, true)), ..played() });
    let [first, second] = [file, other].map(|file| Value::from_bytes_unresolved(&file).unwrap());
    assert_eq!(diff(&first, &second).iter().map(ToString::to_string).collect::<Vec<_>>(), ["event.0: 3 != 4"]);
}

#[test]
fn forged_references_are_errors_or_values() {
    let content = SharedContent::new(&level());
    let (file, mut rng, mut refused) = (content.write(&played()), Rng::new(2), 0);
    for _ in 0..2000 {
        let mut body = file[..file.len() - 32].to_vec();
        let at = rng.int(49..body.len() as i32) as usize;
        body[at] = rng.next_u64() as u8;
        refused += u32::from(content.read::<Level>(&with_digest(&body)).is_err());
    }
    assert!((200..1800).contains(&refused), "{refused}");
    assert_refused(Value::from_bytes_unresolved(&forged(&[0, 0, 8, 0])), "malformed");
}

#[test]
fn references_count_as_what_they_stand_for() {
    let big = vec![false; 100_000];
    let content = SharedContent::new(&big);
    let one = content.write(&vec![big]);
    // The tokens are a list of one, and a reference to a piece by its key of 32 bits.
    let (head, tokens) = one[..one.len() - 32].split_last_chunk::<8>().unwrap();
    assert_eq!(tokens[..4], [5, 1, 8, 252]);
    let repeated = |count: u8| with_digest(&[head, &[5, count], &tokens[2..].repeat(count.into())].concat());
    assert_eq!(content.read::<Vec<Vec<bool>>>(&repeated(2)).unwrap().len(), 2);
    assert_refused(content.read_value(&repeated(200)), "16,777,216 values");
}

#[test]
fn each_limit_is_named() {
    let list_of = |len: u32| forged(&[&[0, 0, 5, 252][..], &len.to_le_bytes()].concat());
    assert_refused(FileInfo::read(&list_of(MAX_FILE_VALUES)), "16,777,216 values");
    assert_refused(FileInfo::read(&list_of(MAX_FILE_VALUES - 1)), "malformed");
    assert_refused(FileInfo::read(&vec![0; MAX_FILE_BYTES + 1]), "128 MiB");
    assert_refused(FileInfo::read(&forged(&[251, 255, 255])), "16,384 field names");
    assert_refused(FileInfo::read(&forged(&[0, 251, 255, 255])), "16,384 kinds of record");
    assert_refused(FileInfo::read(&forged(&[0, 1, 251, 255, 255])), "1,024 fields");

    // Each use of a name is a copy in the tree.
    let name = [&[1, 252][..], &(1u32 << 22).to_le_bytes(), &vec![b'a'; 1 << 22]].concat();
    let uses = [&name[..], &[0, 5, 200], &[7, 0, 0].repeat(200)].concat();
    assert_refused(FileInfo::read(&forged(&uses)), "16,777,216 values");
}

#[test]
fn foreign_newer_and_cut_files_are_told_apart() {
    let mut newer = 0u8.to_bytes();
    newer[8] = 3;
    assert_refused(FileInfo::read(&newer), "has format 3");
    assert_refused(FileInfo::read(&forged(&[1, 1, 0x1b, 0, 7, 0, 0])), "malformed");
    assert_refused(FileInfo::read(b"{\"format\": 1}"), "not a detsim snapshot");
    (0..newer.len()).for_each(|len| assert_refused(FileInfo::read(&0u8.to_bytes()[..len]), "cut short"));
}

fn empty_folder(name: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    _ = fs::remove_dir_all(&folder);
    fs::create_dir_all(&folder).unwrap();
    folder
}

#[test]
fn a_write_replaces_the_file_without_touching_the_old_bytes_or_leaving_a_draft() {
    let folder = empty_folder("atomic");
    let (path, old, stale) = (folder.join("save"), folder.join("old"), folder.join(".detsim-draft-0"));
    fs::write(&stale, "another writer's").unwrap();
    write_atomically(&path, b"first").unwrap();
    fs::hard_link(&path, &old).unwrap();
    write_atomically(&path, b"second").unwrap();
    assert_eq!(
        [path, old, stale].map(|path| fs::read_to_string(path).unwrap()),
        ["second", "first", "another writer's"]
    );

    for bad in [folder.clone(), folder.join("absent/save"), folder.join("absent/")] {
        assert!(write_atomically(&bad, b"third").is_err(), "{bad:?}");
    }
    assert_eq!(fs::read_dir(folder).unwrap().count(), 3);
}

#[cfg(unix)]
#[test]
fn a_write_keeps_links_and_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = empty_folder("atomic-links");
    let (path, link) = (folder.join("save"), folder.join("latest"));
    fs::write(&path, "first").unwrap();
    fs::set_permissions(&path, PermissionsExt::from_mode(0o600)).unwrap();
    symlink("save", &link).unwrap();
    write_atomically(&link, b"second").unwrap();
    assert!(link.is_symlink() && fs::metadata(&path).unwrap().permissions().mode() & 0o777 == 0o600);

    fs::set_permissions(&path, PermissionsExt::from_mode(0o400)).unwrap();
    assert!(write_atomically(&path, b"third").is_err());
    assert_eq!(fs::read(&path).unwrap(), b"second");
}
